/** An http or https address as the browser reads it, without the name and password that could hide its host. */
export function webAddress(url: string | null): string | null {
  if (!url || !/^https?:\/\//i.test(url) || !URL.canParse(url)) return null;
  const address = new URL(url);
  address.username = address.password = "";
  return address.href;
}
