// The open cards, at the end of the transcript.
import type { Card, CardAnswer, Outcome, PlanView } from "../client";
import { CardForm } from "./CardForm";

interface Props {
  cards: Card[];
  plans: PlanView[];
  onAnswer(card: string, answer: CardAnswer<string | File>): Promise<Outcome>;
}

export function Cards({ cards, plans, onAnswer }: Props) {
  // Below a long form, an offer would go unseen.
  const offersFirst = [...cards].sort((a, b) => Number(b.kind === "offer") - Number(a.kind === "offer"));
  return (
    <div className="pl-cards" aria-live="polite">
      {offersFirst.map((card) => (
        <CardForm
          key={`${card.id} ${card.step}`}
          card={card}
          plan={plans.find(({ id }) => id === card.plan)}
          onAnswer={(answer) => onAnswer(card.id, answer)}
        />
      ))}
    </div>
  );
}
