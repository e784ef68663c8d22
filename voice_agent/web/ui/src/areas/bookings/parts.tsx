import { useQueries } from "@tanstack/react-query";
import { Phone } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";
import { api, data, type Schemas, usePages } from "../../api";
import { Card, Empty, Note, Paged, WithCode } from "../../kit";
import { useLines } from "../../shared/telephone";
import { useConsole } from "../../shell/context";

export type Line = Schemas["LineShown"];

export function useCalendars() {
  return usePages(["calendars"], (cursor) => api.GET("/api/calendars", { params: { query: { cursor } } }));
}

export interface BookableLine {
  id: string;
  number: string;
  services: string[];
}

/** The member's lines that have a service. */
export function useBookableLines(): BookableLine[] {
  const { lines } = useConsole().me;
  const offered = useQueries({
    queries: lines.map(({ id: line_id }) => ({
      queryKey: ["bookable", line_id],
      queryFn: () => data(api.GET("/api/lines/{line_id}/services", { params: { path: { line_id } } })),
    })),
  });
  return lines
    .map((line, place) => ({ ...line, services: offered[place]?.data?.services.map(({ name }) => name) ?? [] }))
    .filter(({ services }) => services.length);
}

export function EachLine({ children }: { children: (line: Line) => ReactNode }) {
  return (
    <Paged
      query={useLines()}
      empty={
        <Card>
          <Empty title="No lines yet" icon={Phone}>
            Each line has hours and services of its own. <Link to="/calls/lines">Add a line</Link> first.
          </Empty>
        </Card>
      }
    >
      {(all) => all.map((line) => <Fragment key={line.id}>{children(line)}</Fragment>)}
    </Paged>
  );
}

export function Remarks({ of }: { of: string[] }) {
  return of.map((remark) => (
    <Note key={remark} tone="warn">
      <WithCode text={remark} />
    </Note>
  ));
}

/** A line's times are shown in its own zone, which may not be the account's. */
export function dayIn(timeZone: string, at: string): string {
  const year = new Date(at).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return new Date(at).toLocaleDateString(undefined, { timeZone, weekday: "long", month: "long", day: "numeric", year });
}

export function clockIn(timeZone: string, at: string): string {
  return new Date(at).toLocaleTimeString(undefined, { timeZone, hour: "numeric", minute: "2-digit" });
}
