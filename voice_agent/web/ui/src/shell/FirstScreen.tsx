import { Navigate } from "react-router";
import { Loading } from "../kit";
import { useLines } from "../shared/telephone";

const SKIPPED = "setup-skipped";

export const skipSetup = () => localStorage.setItem(SKIPPED, "yes");

/** An account without a line is offered the set-up, until this browser has skipped it. */
export function FirstScreen() {
  const lines = useLines();
  if (lines.isPending) return <Loading />;
  const offered = lines.data?.length === 0 && !localStorage.getItem(SKIPPED);
  return <Navigate to={offered ? "/setup" : "/inbox"} replace />;
}
