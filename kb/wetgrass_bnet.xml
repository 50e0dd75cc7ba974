<?xml version="1.0" encoding="UTF-8"?>
<!--
  The wet-grass network in BNet XML. State 0 is false and state 1 is true.
  A column holds P(state 0) for each combination of the parents, the first parent varying fastest.
-->
<BNetNodes>
  <Cloudy Range="2">
    <Parents num="0"/>
    <CPT_Col><CP>0.5</CP></CPT_Col>
  </Cloudy>
  <Sprinkler Range="2">
    <Parents num="1"><Cloudy/></Parents>
    <CPT_Col><CP>0.5</CP><CP>0.9</CP></CPT_Col>
  </Sprinkler>
  <Rain Range="2">
    <Parents num="1"><Cloudy/></Parents>
    <CPT_Col><CP>0.8</CP><CP>0.2</CP></CPT_Col>
  </Rain>
  <WetGrass Range="2">
    <Parents num="2"><Sprinkler/><Rain/></Parents>
    <CPT_Col><CP>1.0</CP><CP>0.1</CP><CP>0.1</CP><CP>0.01</CP></CPT_Col>
  </WetGrass>
</BNetNodes>
