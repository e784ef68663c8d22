import { Page } from "../../kit";

export default function Calls() {
  return <Page title="Calls">{null}</Page>;
}
