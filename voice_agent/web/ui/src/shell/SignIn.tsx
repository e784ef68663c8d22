import { useEffect, useRef, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { api, data, queries } from "../api";
import { Loading } from "../kit";
import mark from "./mark.svg";

export function SignIn() {
  const navigate = useNavigate();
  const link = useLocation().hash.slice(1);
  const [problem, setProblem] = useState<string>();
  const used = useRef("");
  useEffect(() => {
    if (used.current === link) return;
    used.current = link;
    const enter = () => {
      queries.clear();
      void navigate("/", { replace: true });
    };
    data(api.POST("/api/sign-in", { body: { link } })).then(enter, (error: Error) =>
      // Whoever opens their link again in the same browser is still signed in.
      data(api.GET("/api/me")).then(
        (me) => (link.includes(me.account.id.replaceAll("-", "")) ? enter() : setProblem(error.message)),
        () => setProblem(error.message),
      ),
    );
  }, [link, navigate]);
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
    </main>
  );
}
