for (const map of $$(".topic-map")) {
  const all = (selector) => [...map.querySelectorAll(selector)];
  const [circles, names, details] = [all(".topic"), all(".topic-names button"), all(".topic-detail")];
  const choose = (chosen) =>
    details.forEach((detail, n) => {
      detail.hidden = n !== chosen;
      for (const control of [circles[n], names[n]]) control.setAttribute("aria-pressed", n === chosen);
    });
  circles.forEach((circle, n) => {
    circle.onclick = names[n].onclick = () => choose(n);
    circle.onkeydown = (event) => event.key === "Enter" && choose(n);
  });
  choose(0);
  map.querySelector(".relevance").hidden = false;
  map.querySelector(".relevance input").oninput = ({ target }) => {
    const relevance = ({ dataset }) => Math.log(dataset.count) - (1 - target.value) * Math.log(dataset.total);
    for (const list of all(".topic-words")) list.append(...[...list.children].sort((a, b) => relevance(b) - relevance(a)));
  };
}
