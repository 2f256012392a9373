// Fetches the outputs of a cell's run, and keeps fetching while more may come.
import { createElement, memo, useEffect, useState } from "react";
import type { CellView, Problem } from "../../client";
import { isFinal } from "../../client/api";
import type { Project } from "../../client/project";
import { explain } from "../calls";
import { Output } from "./Output";

const POLL_MS = 400;
const RETRY_MS = 3000;

interface Props {
  project: Project;
  run: string;
  status: CellView["status"];
}

export const Outputs = memo(function Outputs({ project, run, status }: Props) {
  const [outputs, setOutputs] = useState<unknown[]>([]);
  const [final, setFinal] = useState(false);
  const [problem, setProblem] = useState<Problem>();

  useEffect(() => {
    if (final) return;
    let timer: ReturnType<typeof setTimeout>;
    let wanted = true;
    async function load() {
      const answer = await project.outputs(run);
      if (!wanted) return;
      setProblem(answer.problem);
      if (answer.problem) {
        if (!isFinal(answer.problem)) timer = setTimeout(load, RETRY_MS);
        return;
      }
      setOutputs(answer.value.outputs);
      setFinal(answer.value.final);
      if (status === "running") timer = setTimeout(load, POLL_MS);
    }
    void load();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [project, run, status, final]);

  return createElement(
    "div",
    { className: "ws-outputs" },
    problem && <p className="ws-remark">The output did not load. {explain(problem)}</p>,
    ...outputs.map((output) => createElement(Output, { output })),
  );
});
