// MLflow shows the page in a sandboxed frame, where the newer clipboard interface is refused.
function copy(text) {
  const field = Object.assign(document.createElement("textarea"), { value: text });
  field.style = "position: fixed; opacity: 0";
  document.body.append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  return copied;
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  event.preventDefault();
  if (button.dataset.copy) {
    const parts = button.closest("details").querySelectorAll(button.dataset.copy);
    const label = (button.dataset.label ??= button.textContent);
    const text = [...parts].map((part) => part.textContent).join("\n");
    button.textContent = copy(text) ? "Copied" : "Cannot copy here";
    setTimeout(() => (button.textContent = label), 1200);
  } else if (button.dataset.open) {
    for (const pass of document.querySelectorAll(".pass")) pass.open = button.dataset.open === "all";
  } else {
    const row = button.closest("tbody");
    row.nextElementSibling.hidden = false;
    row.remove();
  }
});
