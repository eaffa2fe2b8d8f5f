- name: expel
  definition: The agent orders the patient's diplomats to leave.
  keywords: [expel, persona non grata]
- name: meet
  definition: The agent and the patient talk face to face.
  symmetric: true
  properties: [agent, patient, place, time]
- name: blackout
  definition: A wide loss of electric power.
  properties:
    - location
    - date
    - {name: homes, range: count, definition: How many homes lost power.}
