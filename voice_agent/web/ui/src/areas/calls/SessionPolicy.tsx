import { useState } from "react";
import type { Schemas } from "../../api";
import { Button, Dialog } from "../../kit";
import { PolicyCard } from "../../shared/PolicyCard";

export function SessionPolicy({ snapshots }: { snapshots: Schemas["TranscriptSnapshot"][] }) {
  const [prompt, setPrompt] = useState<string>();
  // A chat has one for each turn, and they seldom differ. The latest of each kind is shown.
  const distinct = new Map(snapshots.map((one) => [JSON.stringify(one.policy), one]));
  return (
    <>
      {[...distinct].map(([key, one]) => (
        <PolicyCard key={key} policy={one.policy}>
          <Button onClick={() => setPrompt(one.prompt)}>Show the prompt</Button>
        </PolicyCard>
      ))}
      {prompt !== undefined && (
        <Dialog wide title="The prompt" onClose={() => setPrompt(undefined)}>
          <pre className="code">{prompt}</pre>
        </Dialog>
      )}
    </>
  );
}
