import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { parse } from "yaml";
import { parseScenario } from "../../scenarios/parse.ts";
import { CONTROLLER_LANE } from "../lanes/node-lanes.ts";
import { namesOf } from "../playground/comparisons.ts";
import { fragmentOf } from "../playground/link.ts";
import { useSimulation } from "../playground/simulate.ts";
import { Kind } from "../recording/rows.ts";
import type { Run } from "../run/run.ts";
import { Choice } from "../timeline/fields.tsx";
import { Alert, Guard } from "../timeline/guard.tsx";
import { around, atRow, type View } from "../timeline/view.ts";
import { Viewer } from "../timeline/viewer.tsx";
import {
  filled,
  type Lesson,
  type LessonText,
  PARTITION,
  rowsOfStops,
  scenarioTexts,
  type Translation,
  tourOf,
} from "./course.ts";

const { course, ...languageFiles } = LESSON_FILES;
const COURSE: readonly Lesson[] = parse(course as string);
const TRANSLATIONS = new Map(
  Object.entries(languageFiles).map(([tag, text]): [string, Translation] => [tag, parse(text)]),
);

export function Lessons({ parameters }: { readonly parameters: URLSearchParams }): JSX.Element {
  const wanted = parameters.get("lang") ?? navigator.language;
  const language = [...TRANSLATIONS.keys()].find((tag) => tag.slice(0, 2) === wanted.slice(0, 2)) ?? "en";
  const { labels, lessons } = TRANSLATIONS.get(language) as Translation;
  const id = parameters.get("lesson") || COURSE[0]?.id;
  const index = COURSE.findIndex((each) => each.id === id);
  const [lesson, next] = [COURSE[index], COURSE[index + 1]];
  const address = (lessonId = "", tag = language): string => `#${new URLSearchParams({ lesson: lessonId, lang: tag })}`;
  const text = lesson && lessons[lesson.id];
  useEffect(() => {
    document.title = `${text?.title ?? labels.course} · highwater`;
  }, [text, labels]);
  return (
    <div lang={language}>
      <nav class="controls course" aria-label={labels.course}>
        {COURSE.map((each, place) => (
          <a href={address(each.id)} aria-current={each === lesson ? "page" : undefined}>
            {place + 1}. {lessons[each.id]?.title}
          </a>
        ))}
        <Choice
          label={labels.language}
          value={language}
          options={Array.from(TRANSLATIONS, ([tag, { name }]) => [tag, name])}
          onChoice={(tag) => location.assign(address(id, tag))}
        />
      </nav>
      {lesson && text ? (
        <Guard subject={lesson}>
          <LessonPage key={lesson.id} {...{ lesson, text, labels }} nextAddress={next && address(next.id)} />
        </Guard>
      ) : (
        <Alert>{labels.unknown}</Alert>
      )}
    </div>
  );
}

interface PageProps {
  readonly lesson: Lesson;
  readonly text: LessonText;
  readonly labels: Translation["labels"];
  readonly nextAddress: string | undefined;
}

/** Until there is a prediction, the timeline is given a run that ends at the question, so nothing can give the answer away. */
function LessonPage({ lesson, text, labels, nextAddress }: PageProps): JSX.Element {
  const [prediction, setPrediction] = useState<string>();
  const [isCompared, setCompared] = useState(false);
  const texts = useMemo(() => scenarioTexts(lesson, CATALOGUE), [lesson]);
  const { run, problem } = useSimulation(texts[0]);
  const contrast = useSimulation(isCompared ? texts[1] : undefined).run;
  const rows = useMemo(() => run && rowsOfStops(run, lesson), [run, lesson]);
  const askRow = rows?.get("ask") ?? 0;
  const isAnswered = prediction !== undefined;
  const runs = useMemo((): Run[] => {
    if (run === undefined) return [];
    return isAnswered ? [run, ...(contrast ? [contrast] : [])] : [run.until(askRow)];
  }, [run, contrast, isAnswered, askRow]);
  const pins = useMemo(
    () =>
      run && rows && !contrast ? tourOf(run, rows, text).filter(({ row }) => isAnswered || row <= askRow) : undefined,
    [run, rows, text, contrast, isAnswered, askRow],
  );
  const names = useMemo(() => contrast && namesOf(texts.map((each) => parseScenario(each))), [texts, contrast]);
  if (run === undefined) return problem ? <Alert>{problem}</Alert> : <p role="status">{labels.simulating}</p>;

  const open = (opening: View): View => {
    if (pins === undefined) return opening;
    const recordKinds: readonly number[] = [Kind.Append, Kind.Result, Kind.Store];
    const followed = pins.find(({ row }) => recordKinds.includes(run.cell("kind", row)));
    const view: View = {
      ...opening,
      partition: PARTITION,
      grain: "story",
      hiddenNodes: Object.values(lesson.stops).some(({ event }) => event === "controller-elected")
        ? []
        : [CONTROLLER_LANE, ...runs.flatMap(({ quorumRoles }) => [...quorumRoles.keys()])],
      sendId: followed && run.cell("value", followed.row),
    };
    const placed = atRow(view, runs, 0, pins.find(({ row }) => row > askRow)?.row ?? askRow);
    return around(placed, runs, [isAnswered ? run.timeOf(askRow) : 0, ...pins.map(({ timeUs }) => timeUs)]);
  };
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    setPrediction(String(new FormData(event.currentTarget as HTMLFormElement).get("prediction")));
  };
  const isRight = prediction === lesson.answer;
  return (
    <>
      <div class="lesson">
        <div class="card">
          <h1>{text.title}</h1>
          <p>{text.intro}</p>
        </div>
        <form class="card" onSubmit={onSubmit}>
          <fieldset disabled={isAnswered}>
            <legend>
              <b>{labels.predict}</b> {filled(text.question, run, askRow)}
            </legend>
            {Object.entries(text.choices).map(([name, choice]) => (
              <label class={isAnswered && name === lesson.answer ? "answer" : undefined}>
                <input type="radio" name="prediction" value={name} required /> {choice}{" "}
                {isAnswered && name === lesson.answer && "✓"}
              </label>
            ))}
            {!isAnswered && (
              <button type="submit" class="primary">
                {labels.reveal}
              </button>
            )}
          </fieldset>
        </form>
        <div aria-live="polite" class={isAnswered ? "card outcome" : "unseen"}>
          {isAnswered && (
            <>
              <p>
                <strong class={isRight ? "chip good" : "chip bad"}>{isRight ? labels.right : labels.wrong}</strong>{" "}
                {isCompared ? text.contrast : `${filled(text.explanation, run, askRow)} ${labels.tour}`}
              </p>
              <div class="controls">
                <button type="button" onClick={() => setCompared(!isCompared)}>
                  {isCompared ? labels.single : labels.compare}
                </button>
                <button
                  type="button"
                  onClick={async () => location.assign(await fragmentOf(texts.slice(0, runs.length)))}
                >
                  {labels.playground}
                </button>
                {nextAddress ? <a href={nextAddress}>{labels.next}</a> : labels.done}
              </div>
            </>
          )}
        </div>
      </div>
      <div lang="en">
        <Viewer {...{ runs, pins, names, open }} title={text.title} />
      </div>
    </>
  );
}
