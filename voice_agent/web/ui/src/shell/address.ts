// The agent in the address: /agents/ID/knowledge/memories. An address without one is the default agent's.
// That part is the router's base, so pages link to /knowledge/memories and stay with their agent.

import { useEffect, useState } from "react";
import { createBrowserRouter, type RouteObject } from "react-router";
import { queries, type Schemas } from "../api";

type Agents = Schemas["AgentName"][];

const NAMED = /^\/agents\/([^/]+)/;
// Another service sends the browser here, and the address is checked against the one that it was given.
const FIXED = "/tools/callback/";

let router: ReturnType<typeof createBrowserRouter> | undefined;

const named = () => NAMED.exec(location.pathname)?.[1];
const page = () => (location.pathname.replace(NAMED, "") || "/") + location.search + location.hash;
const defaultOf = (agents: Agents) => agents.find((one) => one.is_default)?.id;

export function agentAddress(agentId: string, path: string): string {
  return `/agents/${agentId}${path}`;
}

function open(routes: RouteObject[], agents: Agents, agentId = named() ?? defaultOf(agents)) {
  const isOnlyOne = agents.length === 1 && agentId === defaultOf(agents);
  if (agentId && !named() && !isOnlyOne && !page().startsWith(FIXED)) {
    history.replaceState(history.state, "", agentAddress(agentId, page()));
  }
  const base = NAMED.exec(location.pathname)?.[0];
  router?.dispose();
  router = createBrowserRouter(routes, { basename: base });
  return { agentId, inAddress: named(), router };
}

export function useAgentAddress(routes: RouteObject[], agents: Agents) {
  const [place, setPlace] = useState(() => open(routes, agents));
  useEffect(() => {
    const follow = () => named() !== place.inAddress && setPlace(open(routes, agents));
    // Before the router hears of an address outside its base.
    addEventListener("popstate", follow, true);
    return () => removeEventListener("popstate", follow, true);
  }, [routes, agents, place]);
  useEffect(() => {
    // Another has become the default, so the short address would now lead there.
    const misleads = !place.inAddress && place.agentId !== defaultOf(agents) && !page().startsWith(FIXED);
    if (misleads) setPlace(open(routes, agents, place.agentId));
  }, [routes, agents, place]);
  const choose = async (agentId: string, path = page()) => {
    if (!agents.some((one) => one.id === agentId)) await queries.invalidateQueries({ queryKey: ["me"] });
    history.pushState({ idx: (history.state?.idx ?? 0) + 1 }, "", agentAddress(agentId, path));
    setPlace(open(routes, agents));
  };
  return { ...place, choose };
}
