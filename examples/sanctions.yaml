- name: arms embargo
  parent: [cameo:16, cameo:172]
  definition: The agent bans the sale of weapons to the patient.
  keywords: [weapons, military equipment]
- name: asset freeze
  parent: [cameo:16, cameo:172]
  definition: The agent freezes the patient's money, bank accounts or property.
  keywords: [assets, accounts]
- name: travel ban
  parent: [cameo:16, cameo:172]
  definition: The agent bars the patient from entering or getting visas.
  keywords: [visa, entry, enter]
  examples:
    - Canada imposed visa sanctions on twelve judges.
  exclusions:
    - health rules for all travellers
