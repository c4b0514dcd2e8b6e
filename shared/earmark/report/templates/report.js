{% include "dom.js" %}

{% include "player.js" %}

{% include "timeline.js" %}

{% include "transcript.js" %}

{% include "keys.js" %}

{% include "call/section.js" ignore missing %}

{% include "phonetics/section.js" ignore missing %}
