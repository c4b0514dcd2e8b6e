{% include "report.js" %}

{% include "requests.js" %}

{% include "editing.js" %}
