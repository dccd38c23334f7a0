import { CircleHelp, LogOut, Plus, SearchX } from "lucide-react";
import { Component, type ReactNode, useMemo, useState } from "react";
import { Link, Route, Router, Switch, useLocation } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { useCaller } from "../api/caller";
import { Colonies } from "../pages/colonies/Colonies";
import { NewColony } from "../pages/colonies/NewColony";
import { ColonyPage } from "../pages/colony/ColonyPage";
import { Apps } from "../pages/library/Apps";
import { Skills } from "../pages/library/Skills";
import { Waiting } from "../pages/operate/approvals/Waiting";
import { Operate } from "../pages/operate/Operate";
import { Settings } from "../pages/settings/Settings";
import { liveSource, type Source } from "../scene/source";
import ant from "../ui/ant.svg";
import { Badge, Button, Empty, Problem } from "../ui/widgets";
import { LoggedIn, logOut } from "./Login";
import { hasToured, Tour } from "./Tour";

const PAGES = { "/": "Colonies", "/skills": "Skills", "/apps": "Apps", "/operate": "Operate", "/settings": "Settings" };
const FOR_ADMINS = ["/apps", "/settings"];

export function App() {
  return (
    <LoggedIn>
      <Router hook={useHashLocation}>
        <Shell />
      </Router>
    </LoggedIn>
  );
}

/** An exported run, which has no server behind it. */
export function Replay({ source }: { source: Source }) {
  return (
    <div className="shell">
      <header className="masthead">
        <Brand />
        <Badge>An exported run</Badge>
      </header>
      <ErrorBoundary>
        <ColonyPage source={source} />
      </ErrorBoundary>
    </div>
  );
}

const Brand = () => (
  <span className="brand">
    <img src={ant} alt="" /> Anthill
  </span>
);

function Shell() {
  const [here] = useLocation();
  const [touring, setTouring] = useState(!hasToured());
  const [starting, setStarting] = useState(false);
  const { may } = useCaller();
  const pages = Object.entries(PAGES).filter(([href]) => may("admin") || !FOR_ADMINS.includes(href));
  const section = here.startsWith("/colonies/") ? "/" : `/${here.split("/")[1]}`;
  return (
    <div className="shell">
      <header className="masthead">
        <Brand />
        <nav aria-label="Pages">
          {pages.map(([href, name]) => (
            <Link key={href} href={href} aria-current={href === section ? "page" : undefined}>
              {name}
            </Link>
          ))}
        </nav>
        <div className="row">
          <Waiting />
          <Button kind="quiet" icon={CircleHelp} label="Take the tour" onClick={() => setTouring(true)} />
          <Button kind="quiet" icon={LogOut} label="Log out" onClick={logOut} />
          <Button kind="primary" icon={Plus} disabled={!may("operate")} onClick={() => setStarting(true)}>
            New colony
          </Button>
        </div>
      </header>
      <ErrorBoundary key={section === "/" ? here : section}>
        <Switch>
          <Route path="/">
            <Colonies onStart={() => setStarting(true)} />
          </Route>
          <Route path="/colonies/:id">{({ id }) => <LiveColony id={id} />}</Route>
          <Route path="/operate/:tab?">{({ tab }) => <Operate tab={tab} />}</Route>
          <Route path="/skills" component={Skills} />
          <Route path="/apps" component={Apps} />
          <Route path="/settings" component={Settings} />
          <Route>
            <main>
              <Empty icon={SearchX} title="There is no such page">
                <Link href="/">See all colonies</Link>
              </Empty>
            </main>
          </Route>
        </Switch>
      </ErrorBoundary>
      {starting && <NewColony onClose={() => setStarting(false)} />}
      {touring && <Tour onClose={() => setTouring(false)} />}
    </div>
  );
}

function LiveColony({ id }: { id: string }) {
  return <ColonyPage source={useMemo(() => liveSource(id), [id])} />;
}

/** Shows a rendering error instead of a blank page. */
class ErrorBoundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  state = { error: null };

  static getDerivedStateFromError = (error: Error) => ({ error });

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <main className="page">
        <h1>This page broke</h1>
        <Problem error={this.state.error} />
        <p>That is a bug in Anthill. Your colonies are not affected: reload to go on watching.</p>
      </main>
    );
  }
}
