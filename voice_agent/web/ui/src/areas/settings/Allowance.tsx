import { api, useRead } from "../../api";
import { Card, Loaded, Meter, Note } from "../../kit";

export function Allowance() {
  const allowance = useRead(["keys", "allowance"], () => api.GET("/api/allowance"));
  return (
    <Loaded query={allowance}>
      {({ is_operator, cap, used }) =>
        !is_operator && (
          <Card
            title="The operator's keys"
            about={cap && "Today's use, which starts again at midnight UTC. Your own keys do not count."}
          >
            {cap ? (
              <div className="meters">
                <Meter name="Model tokens" used={used.tokens} limit={cap.tokens} />
                <Meter name="Minutes of speech" used={used.speech_minutes} limit={cap.speech_minutes} />
              </div>
            ) : (
              <Note>
                This account may not use the operator's provider keys. Add a key of your own, use the local models, or
                ask the operator to run <code>voice-agent key grant</code>.
              </Note>
            )}
          </Card>
        )
      }
    </Loaded>
  );
}
