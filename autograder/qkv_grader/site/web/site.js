import { startLesson } from "./lesson.js";
import { followTheme } from "./theme.js";
import { showWidgets } from "./widgets.js";
import { Work } from "./work.js";

followTheme();

const settings = document.getElementById("qkv-lesson");
if (settings) {
  const lesson = JSON.parse(settings.textContent);
  showWidgets(lesson.words);
  if (lesson.cells) startLesson(lesson);
}

function showProgress() {
  for (const place of document.querySelectorAll("[data-exercises]")) {
    const work = new Work(place.dataset.lesson);
    const passed = JSON.parse(place.dataset.exercises).map((name) => Boolean(work.read(name)?.passed));
    place.textContent = passed.includes(true) ? `· ✓ ${passed.filter(Boolean).length}/${passed.length}` : "";
  }
}
showProgress();
addEventListener("pageshow", showProgress);
