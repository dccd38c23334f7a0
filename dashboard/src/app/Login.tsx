import { Fragment, type ReactNode, useEffect, useState } from "react";
import { useCaller } from "../api/caller";
import { request } from "../api/http";
import { queries, useAction } from "../api/queries";
import { session, setSession, useSession, useWhyEnded } from "../api/session";
import ant from "../ui/ant.svg";
import { Button, Field, Loading, Problem } from "../ui/widgets";

const end = (token: string | null) =>
  request("/session", { method: "DELETE", headers: { Authorization: `Bearer ${token}` } });

/** This browser forgets the session at once, whether or not the server can be told. */
export function logOut(): void {
  const ended = end(session());
  setSession(null);
  ended.catch((error: Error) => {
    if (!session())
      setSession(null, `This browser is logged out, but the server has not ended the session. ${error.message}`);
  });
}

async function logIn(credential: string): Promise<void> {
  if (/[^ -~]/.test(credential)) throw new Error("A key or the secret has only plain ASCII characters.");
  const answer = await request("/session", { method: "POST", headers: { Authorization: `Bearer ${credential}` } });
  const { token } = await answer.json();
  queries.getQueryCache().clear(); // it was read with the last session's rights
  const replaced = session();
  setSession(token);
  if (replaced) end(replaced).catch(() => {}); // it has often expired already
}

/** Polls, so that even an idle page is logged out when its key is revoked. */
function SessionCheck() {
  useCaller(5000);
  return null;
}

const linked = () => new URLSearchParams(location.hash.slice(1));

/** Renders its children if there is a session. A login link's ticket is first exchanged for one. */
export function LoggedIn({ children }: { children: ReactNode }) {
  const token = useSession();
  const [arriving, setArriving] = useState(linked().has("login"));
  const attempt = useAction(logIn);
  const why = useWhyEnded();

  useEffect(() => {
    function arrive() {
      const [ticket, colony] = [linked().get("login"), linked().get("colony")];
      if (ticket === null) return;
      setArriving(true);
      location.replace(colony ? `#/colonies/${encodeURIComponent(colony)}` : "#/"); // the ticket leaves the address bar
      attempt.mutate(ticket, {
        onSettled() {
          setArriving(false);
          if (session()) attempt.reset(); // already logged in, so a used link is not an error
        },
      });
    }
    arrive();
    addEventListener("hashchange", arrive);
    return () => removeEventListener("hashchange", arrive);
  }, []);
  useEffect(() => void (token || queries.getQueryCache().clear()), [token]);

  if (arriving)
    return (
      <main>
        <Loading />
      </main>
    );
  if (token)
    return (
      <Fragment key={token}>
        <SessionCheck />
        {children}
      </Fragment>
    );
  return (
    <main className="login">
      <title>Log in · Anthill</title>
      <form className="card" action={(form) => attempt.mutate(String(form.get("secret")).trim())}>
        <img src={ant} alt="" />
        <h1>The ant farm</h1>
        {why && <p role="status">{why}</p>}
        <p className="muted">Either of these prints a link that logs you in, once:</p>
        <pre className="code wrapped">{"anthill farm\ndocker compose exec kernel anthill farm"}</pre>
        <Field label="Or paste the secret or a key" hint="It is exchanged for a session, and not kept in this browser.">
          <input name="secret" type="password" autoComplete="off" required />
        </Field>
        <Problem error={attempt.error} />
        <Button kind="primary" type="submit" busy={attempt.isPending}>
          Log in
        </Button>
      </form>
    </main>
  );
}
