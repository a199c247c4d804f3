// The widgets, and site.css, take their colours from JupyterLab's mark of a theme.
export function followTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  function mark() {
    const { theme } = document.body.dataset;
    document.body.dataset.jpThemeLight = !(theme === "dark" || (theme !== "light" && dark.matches));
  }
  new MutationObserver(mark).observe(document.body, { attributeFilter: ["data-theme"] });
  dark.addEventListener("change", mark);
  mark();
}
