import { useState } from "react";
import { api, type Schemas, useRead } from "../../api";
import { Button, Card, count, EditForm, Field, Loaded, Meter, Note, Table } from "../../kit";
import { cost } from "../../shared/money";
import { useRecordEdits } from "../../shared/recordForms";
import { Prices, SetPrice } from "./Prices";

export function Cost() {
  const [month, setMonth] = useState<string>();
  const [pricing, setPricing] = useState<string>();
  // Firefox has no picker for a month, and hands over whatever is typed.
  const query = { month: /^20\d\d-(0[1-9]|1[0-2])$/.test(month ?? "") ? month : undefined };
  const spent = useRead(["cost", query.month], () => api.GET("/api/cost", { params: { query } }), { keep: true });
  return (
    <Loaded query={spent}>
      {(shown) => (
        <>
          <div className="with-aside">
            <Card
              title={`Cost: ${cost(shown)}`}
              about="Calls, conversations and runs, in US dollars. Your providers' bills are what counts."
              actions={
                <input
                  type="month"
                  aria-label="Month"
                  placeholder={shown.month}
                  value={month ?? shown.month}
                  onChange={(event) => setMonth(event.target.value)}
                />
              }
            >
              {shown.total === null && (
                <Note tone="warn">What has no price counts towards the cap at a high guess.</Note>
              )}
              {shown.items.length ? (
                <Table
                  rows={shown.items}
                  keyOf={(item) => item.name}
                  columns={[
                    { heading: "For", cell: (item) => <span className="text">{item.name}</span> },
                    { heading: "Used in", cell: (item) => count(item.sessions, "session"), wideOnly: true },
                    { heading: "Cost", cell: ({ known, unpriced }) => cost({ known, total: unpriced ? null : known }) },
                    {
                      heading: "",
                      cell: ({ name, unpriced }) =>
                        unpriced > 0 && (
                          <Button aria-label={`Give a price for ${name}`} onClick={() => setPricing(name)}>
                            Give a price
                          </Button>
                        ),
                    },
                  ]}
                />
              ) : (
                <p className="muted">Nothing was used in this month.</p>
              )}
            </Card>
            <Cap of={shown} />
          </div>
          <Prices onAdd={() => setPricing("")} />
          {pricing !== undefined && <SetPrice name={pricing} onClose={() => setPricing(undefined)} />}
        </>
      )}
    </Loaded>
  );
}

function Cap({ of: { cap, known, guessed } }: { of: Schemas["CostMonthlyCost"] }) {
  const edits = useRecordEdits({ cap }, { cap: cap === null ? "" : String(cap) }, (typed, seen) =>
    api.PUT("/api/cost/cap", { body: { monthly: typed.cap ? Number(typed.cap) : null, seen } }),
  );
  return (
    <Card title="Monthly cap" about="You get a notice at 80%. At the cap, calls and paid models are refused.">
      {cap !== null && <Meter name="US dollars" used={known + guessed} limit={cap} />}
      <EditForm edits={edits}>
        <Field label="Cap in US dollars" hint="Leave it empty for none.">
          <input type="number" min={0.01} step="any" {...edits.bind("cap")} />
        </Field>
      </EditForm>
    </Card>
  );
}
