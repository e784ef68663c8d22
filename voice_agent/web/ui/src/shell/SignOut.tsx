import { LogOut } from "lucide-react";
import { useState } from "react";
import { api, useAction } from "../api";
import { FormDialog } from "../kit";
import { DRAFTS_GO, forgetDrafts, hasDrafts } from "../shared/draftStorage";
import { useConsole } from "./context";
import { announceSignInChange } from "./signIns";

export function SignOut() {
  const { account, member } = useConsole().me;
  const [asking, setAsking] = useState(false);
  const signOut = useAction(
    () => api.POST("/api/sign-out"),
    () => {
      forgetDrafts();
      announceSignInChange();
    },
  );
  const close = () => {
    setAsking(false);
    signOut.reset();
  };
  return (
    <>
      <button type="button" className="nav-item" onClick={() => (hasDrafts() ? setAsking(true) : signOut.mutate())}>
        <LogOut />
        <span className="clip">Sign out {member.role === "owner" ? account.name : member.name}</span>
      </button>
      {(asking || signOut.isError) && (
        <FormDialog
          title="Sign out?"
          submit="Sign out"
          danger={asking}
          action={signOut}
          onSubmit={() => signOut.mutate()}
          onClose={close}
        >
          {asking && <p>{DRAFTS_GO}</p>}
        </FormDialog>
      )}
    </>
  );
}
