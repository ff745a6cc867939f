// Who is signed in. Hiding a control is a courtesy: it is the API that refuses.

import { get, token } from "./api.js";

export let caller = null;

export const may = (scope) => Boolean(caller?.scopes.includes(scope));

export async function identify() {
  caller = await get("v1/me");
}

/** A token that is refused is not kept. */
export async function signIn(secret) {
  token.keep(secret);
  try {
    await identify();
  } catch (problem) {
    signOut();
    throw problem;
  }
}

export function signOut() {
  token.forget();
  caller = null;
}
