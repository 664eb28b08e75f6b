import { useMutation } from "@tanstack/react-query";
import { LogOut, Settings } from "lucide-react";
import { settingsHref, useSettingsSection } from "../shell/route";
import { Notice } from "../ui/Notice";
import { useSession } from "./SessionProvider";
import { signOut } from "./session";

export function AccountBar({ onOpen }: { onOpen?: () => void }) {
  const { username } = useSession();
  const inSettings = useSettingsSection() !== null;
  const leave = useMutation({ mutationFn: signOut });
  return (
    <>
      {leave.error && (
        <Notice tone="error" title="You are still signed in">
          {leave.error.message}
        </Notice>
      )}
      <div className="account-bar">
        <a
          className="button quiet"
          href={settingsHref()}
          aria-current={inSettings ? "page" : undefined}
          onClick={onOpen}
        >
          <Settings aria-hidden /> Settings
        </a>
        {username && (
          <>
            <span className="row-name" title={`Signed in as ${username}`}>
              <span className="visually-hidden">Signed in as </span>
              {username}
            </span>
            <button type="button" className="button quiet" onClick={() => leave.mutate()}>
              <LogOut aria-hidden /> Sign out
            </button>
          </>
        )}
      </div>
    </>
  );
}
