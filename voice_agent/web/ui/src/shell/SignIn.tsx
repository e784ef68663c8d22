import { useEffect, useRef, useState } from "react";
import { useLocation } from "react-router";
import { api, data } from "../api";
import { Button, Loading } from "../kit";
import mark from "./mark.svg";
import { announceSignInChange } from "./signIns";

export function SignIn({ onEntered }: { onEntered: () => void }) {
  const { hash, search } = useLocation();
  const link = hash.slice(1);
  // An invitation comes by mail, and a mail scanner that runs scripts would use it up.
  const [waits, setWaits] = useState(new URLSearchParams(search).has("invited"));
  const [problem, setProblem] = useState<string>();
  const used = useRef("");
  useEffect(() => {
    if (waits || used.current === link) return;
    used.current = link;
    const enter = () => {
      sessionStorage.clear();
      announceSignInChange();
      onEntered();
    };
    data(api.POST("/api/sign-in", { body: { link } })).then(enter, (error: Error) =>
      // Whoever opens their link again in the same browser is still signed in.
      data(api.GET("/api/me")).then(
        (me) => (link.includes(me.account.id.replaceAll("-", "")) ? enter() : setProblem(error.message)),
        () => setProblem(error.message),
      ),
    );
  }, [link, waits, onEntered]);
  if (waits && link) {
    return (
      <main className="gate">
        <img src={mark} alt="" width={48} height={48} />
        <h1>You are invited</h1>
        <p className="muted">This link works once, so use it on the device that you will work on.</p>
        <Button primary onClick={() => setWaits(false)}>
          Sign in
        </Button>
      </main>
    );
  }
  return problem || !link ? <SignedOut problem={problem} /> : <Loading />;
}

export function SignedOut({ problem }: { problem?: string }) {
  return (
    <main className="gate">
      <img src={mark} alt="" width={48} height={48} />
      <h1>Sign in</h1>
      {problem && <p role="alert">{problem}</p>}
      <p className="muted">On the machine where your assistant runs, this prints a link that signs you in:</p>
      <pre className="code">voice-agent console</pre>
      <p className="muted">If you were invited, ask an owner for a new link.</p>
    </main>
  );
}
