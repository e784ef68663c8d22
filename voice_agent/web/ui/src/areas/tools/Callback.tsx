import { useEffect, useRef } from "react";
import { Link, useNavigate, useParams } from "react-router";
import { api, useAction } from "../../api";
import { Card, Failure, Loading, Page } from "../../kit";
import { ofServer } from "./reading";

/** Where a provider sends the browser back to. That request has no cookie, but this page's own do. */
export function Callback() {
  const { serverId = "" } = useParams();
  const navigate = useNavigate();
  const back = `/tools/servers/${encodeURIComponent(serverId)}`;
  const { mutate, error } = useAction(
    () =>
      api.POST("/api/mcp-servers/{server_id}/sign-in/finish", { ...ofServer(serverId), body: { url: location.href } }),
    () => navigate(back, { replace: true }),
  );
  // The code in the address works once.
  const sent = useRef(false);
  useEffect(() => {
    if (!sent.current) mutate();
    sent.current = true;
  }, [mutate]);
  return (
    <Page title={error ? "You are not signed in" : "Signing in"}>
      {error ? (
        <Card>
          <Failure error={error} />
          <Link to={back}>Back to the server</Link>
        </Card>
      ) : (
        <Loading />
      )}
    </Page>
  );
}
