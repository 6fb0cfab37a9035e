// A page first has a bare address and then its link. The bare one would be a step of Back that changes nothing.
const pushState = history.pushState.bind(history);
history.pushState = (state, title, address) => {
  const bare = !location.search && new URL(address, location).pathname === location.pathname;
  (bare ? history.replaceState.bind(history) : pushState)(state, title, address);
};
// The server reads a link only on arrival: any later address may lag behind the user's last change.
addEventListener("popstate", (event) => {
  event.stopImmediatePropagation();
  location.reload();
});
// Plotly takes a tap for a click on what was last hovered, so a finger must hover first.
addEventListener("touchstart", ({ target, touches: [{ clientX, clientY }] }) => {
  if (target.closest?.(".js-plotly-plot")) target.dispatchEvent(new MouseEvent("mousemove", { clientX, clientY, bubbles: true }));
}, { capture: true, passive: true });
// A click on the open page's own entry in the menu changes nothing on the server, and should leave a story.
addEventListener("click", ({ target }) => {
  const isOwnEntry = target.closest?.("a[data-testid*=Nav]")?.pathname === location.pathname;
  if (isOwnEntry) setTimeout(() => document.querySelector(".st-key-leave_story button")?.click());
}, { capture: true });
