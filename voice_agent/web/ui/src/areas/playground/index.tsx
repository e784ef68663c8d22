import { Page } from "../../kit";

export default function Playground() {
  return <Page title="Playground">{null}</Page>;
}
