<!DOCTYPE labels [<!ELEMENT labels ANY>]>
<m:labels><!-- c --><m:label name='&#97;'><![CDATA[<]]><m:label note="&lt;>" name="&#x62;"/></m:label></m:labels>
