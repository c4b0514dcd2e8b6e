// A link to a moment keeps its moment through the log-in.
document.querySelector("form").action = location.href;
