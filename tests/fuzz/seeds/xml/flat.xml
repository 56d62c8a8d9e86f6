<?xml version="1.0"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
<label name="a"/>
<label name="b"></label>
</labels>
