import { Button } from "../../kit";

/** The foot of a dialog that only reports. */
export function Done({ onClose }: { onClose: () => void }) {
  return (
    <div className="row end">
      <Button primary onClick={onClose}>
        Done
      </Button>
    </div>
  );
}
