// Asking for a token. The address is left alone, so a shared link opens once its reader has signed in.

import { h } from "../dom.js";
import { field, form, input } from "../parts/forms.js";
import { card, heading, note, trouble } from "../parts/layout.js";
import { signIn } from "../session.js";

/** `refusal` is why the last token stopped working, and `kept` says that a half-filled form is waiting. */
export function signInPage({ refusal, kept, then }) {
  const secret = input({ type: "password", required: true, autofocus: true });
  const why = refusal ? trouble(refusal) : null;
  const asking = form([field("Token", secret, "An API token, or an OIDC access token."), why], "Sign in", async () => {
    why?.remove();
    const typed = secret.value.trim().replace(/^Bearer\s+/i, "");
    if (!/^[ -~]+$/.test(typed)) throw new Error("That holds a character that no token has. Paste it again.");
    await signIn(typed);
    // Its reader may have gone to another address meanwhile.
    if (secret.isConnected) then();
  });
  const help = note("It is kept in this tab only. ", h("code", "worldview tokens create"), " makes one.");
  const about = kept && "What you had typed will be there once you have signed in.";
  return h("div.stack.door", heading("Sign in", { about }), card(null, asking, help));
}
