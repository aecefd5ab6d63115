// Test your GPU: the checks of `carom conform`, one after another.

import { gpuSupport } from "../lib/host.js";
import { byId, download, make, messageOf, setText } from "./dom.js";
import { Remote, Stopped } from "./remote.js";

interface Plan {
  version: string;
  adapter: string;
  software: boolean;
  tolerance: number;
  checks: string[];
}

interface Check {
  name: string;
  seconds: number;
  verdict: string;
  passed: boolean;
  finding: string;
  within_tolerance?: boolean;
}

type Verdict = [tone: "pass" | "fail" | "unsure", headline: string, detail: string];

const [start, save, progress] = [
  byId("start", HTMLButtonElement),
  byId("save", HTMLButtonElement),
  byId("progress", HTMLProgressElement),
];
let remote: Remote | undefined;

function verdictOf(plan: Plan, checks: Check[]): Verdict {
  const failed = checks.filter((check) => !check.passed);
  const differing = failed.filter((check) => check.verdict !== "error");
  const tally = `${checks.length - failed.length} of ${plan.checks.length} checks passed.`;
  const ask = "The CPU back end is not affected. Please save the report and send it to us.";
  if (differing.some((check) => check.within_tolerance === false))
    return ["fail", "This GPU gives wrong results.", `${tally} ${ask}`];
  if (differing.length > 0) {
    return [
      "fail",
      "This GPU rounds differently from the CPU.",
      `${tally} Its runs will drift away from everyone else's. ${ask}`,
    ];
  }
  if (failed.length > 0) return ["fail", "This GPU failed to run some checks.", `${tally} ${ask}`];
  if (checks.length < plan.checks.length) return ["unsure", "No difference so far.", `${tally} The rest were not run.`];
  const subject = plan.software ? "This software adapter" : "This GPU";
  return [
    "pass",
    `${subject} gives the same bits as the CPU.`,
    tally + (plan.software ? " That says nothing of any graphics card." : ""),
  ];
}

function showVerdict([tone, headline, detail]: Verdict): void {
  byId("verdict").className = `verdict ${tone}`;
  byId("verdict").replaceChildren(make("strong", {}, headline), make("p", {}, detail));
}

function showCheck({ name, passed, finding, seconds }: Check): void {
  const cells = [
    make("td", { className: passed ? "pass" : "fail" }, passed ? "pass" : "FAIL"),
    make("td", { className: "number" }, seconds.toFixed(1)),
  ];
  byId("checks").append(
    make("tr", {}, make("th", { scope: "row" }, name), ...cells, make("td", { className: "finding" }, finding)),
  );
  byId("results").hidden = false;
}

/** The checks that the address names, or else all. */
function chosenOf(all: string[]): string[] {
  const names = [...new Set(new URLSearchParams(location.search).get("checks")?.split(",") ?? all)];
  const unknown = names.find((name) => !all.includes(name));
  if (unknown !== undefined) throw new Error(`There is no check "${unknown}". There are ${all.join(", ")}.`);
  return names;
}

async function run(): Promise<void> {
  let [doing, plan]: [string, Plan?] = ["Loading"];
  const checks: Check[] = [];
  const worker = (remote = new Remote((done, total) =>
    setText(byId("doing"), done < total ? `${doing}: compiling kernel ${done + 1} of ${total}` : doing),
  ));
  [start.textContent, save.hidden, progress.hidden, progress.value] = ["Stop", true, false, 0];
  for (const id of ["checks", "verdict"]) byId(id).replaceChildren();
  setText(byId("doing"), doing);
  try {
    await worker.call({ target: 1, method: "newConformance" });
    const offered = await worker.call<Plan>({ target: 1, method: "plan" });
    const names = chosenOf(offered.checks);
    plan = offered;
    for (const name of names) {
      setText(byId("doing"), (doing = `${name}, ${checks.length + 1} of ${names.length}`));
      const check = await worker.call<Check>({ target: 1, method: "check", arguments: { name } });
      progress.value = checks.push(check) / names.length;
      showCheck(check);
    }
  } catch (error) {
    if (!(error instanceof Stopped)) {
      const check = { name: doing, seconds: 0, verdict: "error", passed: false, finding: messageOf(error) };
      checks.push(check);
      showCheck(check);
    }
  }
  worker.stop();
  [remote, start.textContent, progress.hidden, save.hidden] = [
    undefined,
    "Test again",
    true,
    !plan || checks.length === 0,
  ];
  setText(byId("doing"), "");
  if (!plan || checks.length === 0) {
    showVerdict(["unsure", "Nothing was tested.", checks[0]?.finding ?? "It was stopped."]);
    return;
  }
  const [verdict, { checks: all, ...about }] = [verdictOf(plan, checks), plan];
  const report = {
    ...about,
    browser: navigator.userAgent,
    passed: verdict[0] === "pass",
    verdict: verdict[1],
    checksInAll: all.length,
    checks,
  };
  showVerdict(verdict);
  save.onclick = () => download("carom-conformance.json", JSON.stringify(report, null, 2) + "\n");
}

start.addEventListener("click", () => (remote ? remote.stop() : void run()));
const support = await gpuSupport();
start.disabled = "reason" in support;
setText(byId("adapter"), "reason" in support ? "none" : support.adapter + (support.isSoftware ? " (software)" : ""));
if ("reason" in support)
  showVerdict(["unsure", "There is no GPU to test here.", `${support.reason} The playground still runs, on the CPU.`]);
