import { useSession } from "../accounts/SessionProvider";
import { SignIn } from "../accounts/SignIn";
import { LibraryProvider } from "../documents/LibraryProvider";
import { ViewerProvider } from "../viewer/ViewerProvider";
import { App } from "./App";
import { ThemePicker } from "./ThemePicker";
import { useTheme } from "./useTheme";

export function Root() {
  const { admitted, username } = useSession();
  const [theme, setTheme] = useTheme();
  if (!admitted && username === null) return <SignIn />;
  return (
    // The library outlasts a session that ends, so that files refused meanwhile can be sent again.
    <LibraryProvider>
      {admitted ? (
        <ViewerProvider>
          <App themePicker={<ThemePicker theme={theme} onChange={setTheme} />} />
        </ViewerProvider>
      ) : (
        <SignIn />
      )}
    </LibraryProvider>
  );
}
