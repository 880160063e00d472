<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{% for path, items in banks.items() %}
  <question type="category">
    <category><text>$course$/top/{{ path }}</text></category>
  </question>
{% for item in items %}
  <question type="{{ item.kind }}">
    <name><text>{{ item.name }}</text></name>
    <questiontext format="html"><text>{{ item.text }}</text></questiontext>
    <generalfeedback format="html"><text>{{ item.general }}</text></generalfeedback>
    <defaultgrade>{{ item.points }}</defaultgrade>
    <penalty>{{ 1 if item.kind == "truefalse" else 0.3333333 }}</penalty>
{% for response in item.responses %}
    <answer fraction="{{ response.percent }}">
      <text>{{ response.text }}</text>
      <feedback format="html"><text>{{ response.feedback | e | forceescape }}</text></feedback>
{% if response.tolerance %}
      <tolerance>{{ response.tolerance }}</tolerance>
{% endif %}
    </answer>
{% endfor %}
{% if item.kind == "essay" %}
    <responseformat>plain</responseformat>
    <responsefieldlines>5</responsefieldlines>
    <graderinfo format="html"><text>{{ item.for_grader }}</text></graderinfo>
{% endif %}
  </question>
{% endfor %}
{% endfor %}
</quiz>
