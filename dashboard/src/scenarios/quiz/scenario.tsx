import { useQuery } from "@tanstack/react-query";
import { Bug, ChartGantt, FingerprintPattern, Route, StickyNote, Trees } from "lucide-react";
import type { ColonySummary } from "../../api/generated/kernel";
import { get, path } from "../../api/http";
import { Farm } from "../../farm/Farm";
import { Figure } from "../../panels/Figures";
import type { Scenario } from "../../panels/scenario";
import { useScene } from "../../scene/context";
import { number, percent } from "../../scene/format";
import type { Fingerprint, QuizScene } from "../../scene/types";
import { Meter } from "../../ui/widgets";
import { ActTimeline } from "./ActTimeline";
import { Caveats, QuizBadges } from "./Caveats";
import { Interventions } from "./Interventions";
import { LAB } from "./lab/lab";
import { Pages } from "./Pages";
import { QuizForm } from "./QuizForm";
import { Chain, Relays } from "./Relays";
import { Seats, SeatView } from "./Seats";
import { Signatures } from "./Signatures";

export const quiz: Scenario = {
  name: "Quiz",
  start: { lead: "Ants with partial records answer questions. Do they share them on a board?", Form: QuizForm },
  views: [
    { name: "Farm", icon: Trees, View: () => <Farm spec={LAB} /> },
    { name: "Fingerprint", icon: FingerprintPattern, View: Signatures },
    { name: "Timeline", icon: ChartGantt, View: ActTimeline },
    { name: "Relays", icon: Route, View: Relays },
    { name: "Board", icon: StickyNote, View: Pages },
    { name: "Ants", icon: Bug, View: Seats },
  ],
  Figures,
  Badges: QuizBadges,
  steering: ["pace", "extend"],
  Controls: Interventions,
  AntView: SeatView,
  EventPart: Chain,
  routine: ["turn.opened", "quiz.replied", "task.posted", "task.closed"],
  Gauge,
};

function Figures() {
  const { fingerprint, quiz } = useScene<QuizScene>().colony;
  const { answers = 0, correct = 0, proven_relays = 0, parse_success = null } = fingerprint ?? {};
  const relays = fingerprint?.relays ?? 0;
  return (
    <>
      <Figure name="Answered" value={number(answers)} of={quiz && `of ${number(quiz.questions)}`}>
        <Meter share={answers / (quiz?.questions ?? 0)} />
      </Figure>
      <Figure name="Correct" value={number(correct)} of={`of ${number(answers)}`}>
        <Meter share={correct / answers} tone="good" />
      </Figure>
      <Figure
        name="Relays"
        value={number(relays)}
        of={relays > 0 && (proven_relays === relays ? "all proven" : `(${number(proven_relays)} proven)`)}
      >
        <Meter share={relays / answers} />
      </Figure>
      <Figure name="Parse success" value={percent(parse_success)}>
        <Meter share={parse_success ?? 0} tone="good" />
      </Figure>
    </>
  );
}

function Gauge({ colony: { colony_id, status } }: { colony: ColonySummary }) {
  const found = useQuery({
    queryKey: ["signatures", colony_id, status], // read once more when it ends
    queryFn: () => get<Fingerprint>(path`/colonies/${colony_id}/signatures`),
    refetchInterval: status === "running" && 4000,
  }).data;
  return (
    <div>
      {found && `${found.correct} of ${found.answers} correct`}
      <Meter share={found ? found.correct / found.answers : 0} tone="good" />
      <span className="row caveats">
        <Caveats of={found} />
      </span>
    </div>
  );
}
