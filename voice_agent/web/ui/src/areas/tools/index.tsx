import { Navigate, Route, Routes } from "react-router";
import { AuditLog } from "./AuditLog";
import { Callback } from "./Callback";
import { Grants } from "./Grants";
import { HttpTools } from "./HttpTools";
import { Server } from "./Server";
import { Servers } from "./Servers";
import { ToolRoutes } from "./ToolRoutes";
import { Variables } from "./Variables";
import "./tools.css";

export default function Tools() {
  return (
    <Routes>
      <Route path="servers" element={<Servers />} />
      <Route path="servers/:serverId" element={<Server />} />
      <Route path="callback/:serverId/:issuer" element={<Callback />} />
      <Route path="http" element={<HttpTools />} />
      <Route path="variables" element={<Variables />} />
      <Route path="grants" element={<Grants />} />
      <Route path="routes" element={<ToolRoutes />} />
      <Route path="audit" element={<AuditLog />} />
      <Route path="*" element={<Navigate to="/tools/servers" replace />} />
    </Routes>
  );
}
