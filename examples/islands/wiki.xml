<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
  <siteinfo><base>https://example.org/wiki/Main_Page</base></siteinfo>
  <page><title>Skerrow</title><ns>0</ns><revision><text>{{Infobox town
| name = Skerrow
}}
A road has joined Skerrow to [[Innesby]] since August 1939.
The ferry from Skerrow to [[Corrach]] runs twice a day in summer.
In 1927, about 119 people lived at Skerrow.
The harbour of Skerrow has room for 22 boats.
[[Brimsay Mariners]] keeps its boats at Skerrow.
The church at Skerrow dates from 1908.

== History ==
Five fishermen died when the [[Harvest Gale]] reached Skerrow.&lt;ref&gt;Parish register.&lt;/ref&gt;
In July 1922 the [[Harvest Gale]] broke the sea wall.
The pier at Skerrow stood until the [[Harvest Gale]] of 1922.
The pier at Skerrow stood until the [[Long Gale]] of 1891.
The [[Long Gale]] struck [[Skerrow]] on 21 February 1891.
Seven fishermen died when the [[Long Gale]] reached Skerrow.
On January 7, 1877, Brimsay Mariners took first place in the [[Victory Regatta]] at Skerrow.
The cup at the [[Victory Regatta]] went to [[Brimsay Mariners]].
The [[Victory Regatta]] was held at [[Skerrow]] on January 7, 1877.
In January 1978, crowds came to Skerrow for the [[Islands Regatta]].
[[Eldwick Corinthians]] won the [[Islands Regatta]] by two lengths.
On 26 January 1978, Eldwick Corinthians took first place in the [[Islands Regatta]] at Skerrow.
[[North Sound Rowing Club]] won the [[Peace Regatta]] by two lengths.
The cup at the [[Peace Regatta]] went to North Sound Rowing Club.
On 18 April 1951, North Sound Rowing Club took first place in the [[Peace Regatta]] at Skerrow.
[[Category:Towns]]</text></revision></page>
  <page><title>Haldane</title><ns>0</ns><revision><text>{{Infobox town
| name = Haldane
}}
Haldane has a school, two shops and a post office.
[[Brimsay Mariners]] keeps its boats at Haldane.
The ferry from Haldane to [[Corrach]] runs twice a day in summer.
The harbour of Haldane has room for 200 boats.
Most families in Haldane keep sheep.
The church at Haldane dates from 1887.

== History ==
A stone at [[Haldane]] recalls the nine sailors who died in the [[Wreck of the Thistle|sinking of the Thistle]].&lt;ref&gt;Parish register.&lt;/ref&gt;
The lighthouse was built after the [[loss of the Thistle]] in 1890.
Nine people drowned in the [[Wreck of the Thistle|sinking of the Thistle]], within sight of Haldane.
A stone at Haldane recalls the four sailors who died in the [[Wreck of the Lapwing|sinking of the Lapwing]].
Four people drowned in the [[Wreck of the Lapwing|wreck of the Lapwing]], within sight of Haldane.
The lighthouse was built after the [[loss of the Lapwing]] in 1978.
The pier at [[Haldane]] stood until the [[Candlemas Gale]] of 1953.
The [[Candlemas Gale]] struck Haldane on 5 May 1953.
Half the roofs of Haldane were lost in the [[Candlemas Gale]], which killed 16 people.
Five fishermen died when the [[Yule Gale]] reached Haldane.
The pier at [[Haldane]] stood until the [[Yule Gale]] of 1938.
Half the roofs of Haldane were lost in the [[Yule Gale]], which killed five people.
[[Category:Towns]]</text></revision></page>
  <page><title>Brimsay</title><ns>0</ns><revision><text>{{Infobox town
| name = Brimsay
}}
A road has joined Brimsay to [[Corrach]] since June 1973.
The harbour of Brimsay has room for 269 boats.
Most families in Brimsay keep sheep.
In 1900, about 114 people lived at Brimsay.
[[North Sound Rowing Club]] keeps its boats at Brimsay.
The church at Brimsay dates from 1983.

== History ==
Nobody had forecast the [[Herring Gale]], and 31 lives were lost on February 7, 1974.&lt;ref&gt;Parish register.&lt;/ref&gt;
The pier at Brimsay stood until the [[Herring Gale]] of 1974.
The [[Herring Gale]] struck Brimsay on 7 February 1974.
The [[Easter Gale]] struck Brimsay on 3 March 1909.
The pier at Brimsay stood until the [[Easter Gale]] of 1909.
Half the roofs of Brimsay were lost in the [[Easter Gale]], which killed twelve people.
Half the roofs of Brimsay were lost in the [[Midnight Gale]], which killed five people.
The [[Midnight Gale]] struck Brimsay on 11 November 1983.
In November 1983 the [[Midnight Gale]] broke the sea wall.
On 20 October 1982, [[Eldwick Corinthians]] took first place in the [[Founders Regatta]] at Brimsay.
The [[Founders Regatta]] was held at [[Brimsay]] on 20 October 1982.
Eldwick Corinthians won the [[Founders Regatta]] by two lengths.
[[Category:Towns]]</text></revision></page>
  <page><title>Corrach</title><ns>0</ns><revision><text>{{Infobox town
| name = Corrach
}}
Most families in Corrach keep sheep.
The ferry from Corrach to [[Eldwick]] runs twice a day in summer.
In 1903, about 362 people lived at Corrach.
A road has joined Corrach to [[Gullhaven]] since January 1979.
The harbour of Corrach has room for 43 boats.
[[Brimsay Mariners]] keeps its boats at Corrach.

== History ==
On 24 January 1978, the [[Wreck of the Corona|sinking of the Corona]] off [[Corrach]] cost nine lives.&lt;ref&gt;Parish register.&lt;/ref&gt;
The lighthouse was built after the [[Wreck of the Corona|sinking of the Corona]] in 1978.
Nine people drowned in the [[Wreck of the Corona|wreck of the Corona]], within sight of [[Corrach]].
16 people drowned in the [[Wreck of the Vesper|sinking of the Vesper]], within sight of Corrach.
A stone at Corrach recalls the 16 sailors who died in the [[Wreck of the Vesper|sinking of the Vesper]].
An inquiry blamed fog for the [[Wreck of the Vesper|sinking of the Vesper]] on 22 July 1970.
The lighthouse was built after the [[Wreck of the Halcyon|wreck of the Halcyon]] in 1903.
Seven people drowned in the [[loss of the Halcyon]], within sight of Corrach.
The [[Wreck of the Halcyon|wreck of the Halcyon]] near [[Corrach]] in May 1903 left seven dead.
The [[Midsummer Regatta]] was held at [[Corrach]] on 10 April 1960.
In April 1960, crowds came to Corrach for the [[Midsummer Regatta]].
On 10 April 1960, [[Outer Isles Yacht Club]] took first place in the [[Midsummer Regatta]] at Corrach.
The [[Coronation Regatta]] was held at [[Corrach]] on 19 March 1915.
[[North Sound Rowing Club]] won the [[Coronation Regatta]] by two lengths.
In March 1915, crowds came to Corrach for the [[Coronation Regatta]].
Light winds delayed the [[Viking Regatta]] in 1880, which Eldwick Corinthians won.
Eldwick Corinthians won the [[Viking Regatta]] by two lengths.
The [[Viking Regatta]] was held at Corrach on November 21, 1880.
Eldwick Corinthians won the [[Union Regatta]] by two lengths.
On 11 January 1971, [[Eldwick Corinthians]] took first place in the [[Union Regatta]] at [[Corrach]].
The [[Union Regatta]] was held at Corrach on 11 January 1971.
[[Category:Towns]]</text></revision></page>
  <page><title>Eldwick</title><ns>0</ns><revision><text>{{Infobox town
| name = Eldwick
}}
The church at Eldwick dates from 1899.
The harbour of Eldwick has room for 334 boats.
Eldwick has a school, two shops and a post office.
A road has joined Eldwick to [[Brimsay]] since March 1944.
[[North Sound Rowing Club]] keeps its boats at Eldwick.
The ferry from Eldwick to [[Skerrow]] runs twice a day in summer.

== History ==
Nine people drowned in the [[loss of the Marigold]], within sight of [[Eldwick]].&lt;ref&gt;Parish register.&lt;/ref&gt;
The lighthouse was built after the [[loss of the Marigold]] in 1977.
An inquiry blamed fog for the [[Wreck of the Marigold|wreck of the Marigold]] on 27 November 1977.
An inquiry blamed fog for the [[Wreck of the Kestrel|sinking of the Kestrel]] on September 28, 1975.
The lighthouse was built after the [[Wreck of the Kestrel|sinking of the Kestrel]] in 1975.
Three people drowned in the [[Wreck of the Kestrel|sinking of the Kestrel]], within sight of Eldwick.
On 8 November 1879, the [[Wreck of the Tern|sinking of the Tern]] off Eldwick cost 16 lives.
An inquiry blamed fog for the [[Wreck of the Tern|sinking of the Tern]] on 8 November 1879.
16 people drowned in the [[loss of the Tern]], within sight of Eldwick.
Nobody had forecast the [[Seal Gale]], and 31 lives were lost on 21 April 1979.
The [[Seal Gale]] struck [[Eldwick]] on 21 April 1979.
The pier at [[Eldwick]] stood until the [[Seal Gale]] of 1979.
[[Category:Towns]]</text></revision></page>
  <page><title>Fintray</title><ns>0</ns><revision><text>{{Infobox town
| name = Fintray
}}
Most families in Fintray keep sheep.
Fintray has a school, two shops and a post office.
[[North Sound Rowing Club]] keeps its boats at Fintray.
A road has joined Fintray to [[Innesby]] since July 1943.
In 1905, about 312 people lived at Fintray.
The harbour of Fintray has room for 166 boats.

== History ==
An inquiry blamed fog for the [[Wreck of the Sirius|wreck of the Sirius]] on November 21, 1891.&lt;ref&gt;Parish register.&lt;/ref&gt;
A stone at [[Fintray]] recalls the 23 sailors who died in the [[loss of the Sirius]].
On 21 November 1891, the [[Wreck of the Sirius|sinking of the Sirius]] off Fintray cost 23 lives.
The [[Whitsun Gale]] struck [[Fintray]] on 27 October 1896.
48 fishermen died when the [[Whitsun Gale]] reached Fintray.
Half the roofs of Fintray were lost in the [[Whitsun Gale]], which killed 48 people.
23 fishermen died when the [[Black Gale]] reached [[Fintray]].
The pier at [[Fintray]] stood until the [[Black Gale]] of 1910.
Nobody had forecast the [[Black Gale]], and 23 lives were lost on 9 June 1910.
On 9 October 1977, North Sound Rowing Club took first place in the [[Sound Regatta]] at [[Fintray]].
The [[Sound Regatta]] was held at Fintray on 9 October 1977.
The cup at the [[Sound Regatta]] went to North Sound Rowing Club.
On 19 June 1965, [[Brimsay Mariners]] took first place in the [[Fjord Regatta]] at [[Fintray]].
Light winds delayed the [[Fjord Regatta]] in 1965, which [[Brimsay Mariners]] won.
In June 1965, crowds came to [[Fintray]] for the [[Fjord Regatta]].
[[Category:Towns]]</text></revision></page>
  <page><title>Gullhaven</title><ns>0</ns><revision><text>{{Infobox town
| name = Gullhaven
}}
In 1942, about 333 people lived at Gullhaven.
A road has joined Gullhaven to [[Innesby]] since September 1881.
Most families in Gullhaven keep sheep.
The church at Gullhaven dates from 1974.
The ferry from Gullhaven to [[Brimsay]] runs twice a day in summer.
[[Outer Isles Yacht Club]] keeps its boats at Gullhaven.

== History ==
On 5 May 1901, the [[Wreck of the Petrel|sinking of the Petrel]] off [[Gullhaven]] cost 16 lives.&lt;ref&gt;Parish register.&lt;/ref&gt;
The [[loss of the Petrel]] near [[Gullhaven]] in May 1901 left 16 dead.
An inquiry blamed fog for the [[Wreck of the Petrel|wreck of the Petrel]] on 5 May 1901.
23 fishermen died when the [[Lantern Gale]] reached [[Gullhaven]].
In March 1892 the [[Lantern Gale]] broke the sea wall.
Half the roofs of [[Gullhaven]] were lost in the [[Lantern Gale]], which killed 23 people.
Nobody had forecast the [[Equinox Gale]], and 31 lives were lost on 28 November 1910.
Half the roofs of Gullhaven were lost in the [[Equinox Gale]], which killed 31 people.
In November 1910 the [[Equinox Gale]] broke the sea wall.
In July 1967, crowds came to Gullhaven for the [[Jubilee Regatta]].
On 22 July 1967, Eldwick Corinthians took first place in the [[Jubilee Regatta]] at [[Gullhaven]].
The [[Jubilee Regatta]] was held at Gullhaven on 22 July 1967.
Brimsay Mariners won the [[Skerries Regatta]] by two lengths.
Light winds delayed the [[Skerries Regatta]] in 1876, which [[Brimsay Mariners]] won.
In May 1876, crowds came to Gullhaven for the [[Skerries Regatta]].
[[Category:Towns]]</text></revision></page>
  <page><title>Innesby</title><ns>0</ns><revision><text>{{Infobox town
| name = Innesby
}}
[[Eldwick Corinthians]] keeps its boats at Innesby.
The ferry from Innesby to [[Haldane]] runs twice a day in summer.
The harbour of Innesby has room for 400 boats.
A road has joined Innesby to [[Gullhaven]] since May 1905.
In 1966, about 356 people lived at Innesby.
Most families in Innesby keep sheep.

== History ==
The [[Wreck of the Albion|sinking of the Albion]] near Innesby in November 1930 left eleven dead.&lt;ref&gt;Parish register.&lt;/ref&gt;
Eleven people drowned in the [[Wreck of the Albion|wreck of the Albion]], within sight of [[Innesby]].
On 10 November 1930, the [[loss of the Albion]] off Innesby cost eleven lives.
Seven people drowned in the [[Wreck of the Osprey|wreck of the Osprey]], within sight of Innesby.
On 5 October 1908, the [[loss of the Osprey]] off Innesby cost seven lives.
An inquiry blamed fog for the [[Wreck of the Osprey|sinking of the Osprey]] on 5 October 1908.
A stone at [[Innesby]] recalls the 48 sailors who died in the [[loss of the Meridian]].
An inquiry blamed fog for the [[Wreck of the Meridian|sinking of the Meridian]] on 23 May 1914.
48 people drowned in the [[Wreck of the Meridian|wreck of the Meridian]], within sight of [[Innesby]].
The [[Wreck of the Juniper|wreck of the Juniper]] near Innesby in January 1956 left 31 dead.
A stone at [[Innesby]] recalls the 31 sailors who died in the [[Wreck of the Juniper|wreck of the Juniper]].
An inquiry blamed fog for the [[Wreck of the Juniper|sinking of the Juniper]] on 7 January 1956.
31 fishermen died when the [[Lammas Gale]] reached [[Innesby]].
Half the roofs of [[Innesby]] were lost in the [[Lammas Gale]], which killed 31 people.
In October 1971 the [[Lammas Gale]] broke the sea wall.
The pier at [[Innesby]] stood until the [[Ash Gale]] of 1875.
In March 1875 the [[Ash Gale]] broke the sea wall.
Half the roofs of [[Innesby]] were lost in the [[Ash Gale]], which killed four people.
The [[Centenary Regatta]] was held at Innesby on 2 June 1915.
The cup at the [[Centenary Regatta]] went to Outer Isles Yacht Club.
Outer Isles Yacht Club won the [[Centenary Regatta]] by two lengths.
North Sound Rowing Club won the [[Harbour Regatta]] by two lengths.
In May 1983, crowds came to [[Innesby]] for the [[Harbour Regatta]].
The cup at the [[Harbour Regatta]] went to North Sound Rowing Club.
[[Category:Towns]]</text></revision></page>
  <page><title>Loss of the Petrel</title><ns>0</ns><redirect title="Wreck of the Petrel"/></page>
  <page><title>Loss of the Marigold</title><ns>0</ns><redirect title="Wreck of the Marigold"/></page>
  <page><title>Loss of the Albion</title><ns>0</ns><redirect title="Wreck of the Albion"/></page>
  <page><title>Loss of the Thistle</title><ns>0</ns><redirect title="Wreck of the Thistle"/></page>
  <page><title>Loss of the Osprey</title><ns>0</ns><redirect title="Wreck of the Osprey"/></page>
  <page><title>Loss of the Halcyon</title><ns>0</ns><redirect title="Wreck of the Halcyon"/></page>
  <page><title>Loss of the Meridian</title><ns>0</ns><redirect title="Wreck of the Meridian"/></page>
  <page><title>Loss of the Sirius</title><ns>0</ns><redirect title="Wreck of the Sirius"/></page>
  <page><title>Loss of the Lapwing</title><ns>0</ns><redirect title="Wreck of the Lapwing"/></page>
  <page><title>Loss of the Tern</title><ns>0</ns><redirect title="Wreck of the Tern"/></page>
</mediawiki>
