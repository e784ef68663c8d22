import { Page } from "../../kit";

export default function Agent() {
  return <Page title="Agent">{null}</Page>;
}
