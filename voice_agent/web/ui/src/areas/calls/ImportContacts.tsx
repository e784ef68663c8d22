import { api, useAction } from "../../api";
import { Dialog, Failure, Note, UploadButton, type Uploaded, useForm, WithCode } from "../../kit";
import { LeftOut } from "../../shared/LeftOut";
import { RegionField } from "./RegionField";

export function ImportContacts({ onClose }: { onClose: () => void }) {
  const { values, bind } = useForm({ region: "" });
  const bring = useAction((file: Uploaded) => api.POST("/api/contacts/import", { body: { ...file, ...values } }));
  const done = bring.data;
  return (
    <Dialog title="Import contacts" onClose={onClose}>
      <p>Choose a vCard file, or CSV from Google, Outlook or a spreadsheet.</p>
      <RegionField {...bind("region")} />
      <p className="muted small">
        For a file over the upload limit, use <code>voice-agent contact import FILE</code>.
      </p>
      <Failure error={bring.error} />
      {done && (
        <>
          <Note tone="good">
            {done.added} added, {done.extended} given more numbers, {done.unchanged} unchanged, {done.without_number}{" "}
            without a number.
          </Note>
          {done.remarks.map((remark) => (
            <p key={remark} className="small">
              <WithCode text={remark} />
            </p>
          ))}
          <LeftOut rows={done.left_out} />
        </>
      )}
      <div className="row end">
        <UploadButton primary busy={bring.isPending} accept=".vcf,.vcard,.csv,.tsv,.txt" onFile={bring.mutate}>
          Choose a file
        </UploadButton>
      </div>
    </Dialog>
  );
}
