import "./playground.css";

export { Playground as default } from "./Playground";
