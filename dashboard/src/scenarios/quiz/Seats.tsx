import { Bug, Info } from "lucide-react";
import { Ref } from "../../panels/inspect/Ref";
import { Turns } from "../../panels/inspect/TurnView";
import { useScene } from "../../scene/context";
import { whyStill } from "../../scene/explanations";
import { number } from "../../scene/format";
import type { Ant, QuizScene, Seat } from "../../scene/types";
import { ShowMore } from "../../ui/ShowMore";
import { Empty, Facts } from "../../ui/widgets";
import { RelayList } from "./Relays";

function why(seat: Seat, { ants, colony }: QuizScene): string {
  if (seat.answered === seat.questions) return "It has been through all of its questions.";
  if (ants.get(seat.id)?.state === "working") return `Its model is working on question ${seat.answered + 1}.`;
  return (
    whyStill(colony) ??
    (seat.arrived || !seat.delay
      ? "It waits for a model slot."
      : `It is due ${seat.delay.toFixed(0)} s after the start.`)
  );
}

const figuresOf = (seat: Seat, { ants }: QuizScene) => ({
  "Records dealt": seat.records,
  Answered: `${seat.answered} of ${seat.questions}`,
  Correct: seat.correct,
  "Chosen reads": seat.reads,
  "Chosen posts": seat.posts,
  Tokens: number(ants.get(seat.id)?.tokens ?? 0),
});

export function Seats() {
  const scene = useScene<QuizScene>();
  const seats = [...scene.seats.values()];
  if (!seats.length) return <Empty icon={Bug} title="Nothing has been dealt yet" />;
  return (
    <ShowMore of={seats}>
      {(shown) => (
        <div className="scrolls">
          <table className="seats">
            <thead>
              <tr>
                {["Ant", "Why", ...Object.keys(figuresOf(seats[0]!, scene))].map((name) => (
                  <th key={name}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map((seat) => (
                <tr key={seat.id}>
                  <td>
                    <Ref kind="ant" id={seat.id} />
                  </td>
                  <td className="muted">{why(seat, scene)}</td>
                  {Object.entries(figuresOf(seat, scene)).map(([name, value]) => (
                    <td key={name}>{value}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </ShowMore>
  );
}

export function SeatView({ ant }: { ant: Ant }) {
  const scene = useScene<QuizScene>();
  const seat = scene.seats.get(ant.id);
  if (!seat) return <p className="muted">It has not been dealt its records yet.</p>;
  const relays = [...scene.relays.values()].filter(({ writer, reader }) => writer === ant.id || reader === ant.id);
  return (
    <>
      <p className="notice live">
        <Info />
        <span>{why(seat, scene)}</span>
      </p>
      <Facts of={figuresOf(seat, scene)} />
      <h3>Relays</h3>
      {relays.length ? <RelayList relays={relays} /> : <p className="muted">None, to it or from it.</p>}
      <Turns turns={[...scene.turns.values()].filter((turn) => turn.ant_id === ant.id)} over={false} />
    </>
  );
}
