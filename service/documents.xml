{{define "head"}}<?xml version="1.0" encoding="UTF-8"?>
{{end}}

{{define "refusal"}}{{template "head"}}<VOTABLE version="1.4" xmlns="http://www.ivoa.net/xml/VOTable/v1.3">
<INFO ID="Error" name="Error" value="{{text .Message}}"/>
<RESOURCE type="results">
<INFO name="QUERY_STATUS" value="ERROR">{{text .Message}}</INFO>
</RESOURCE>
</VOTABLE>
{{end}}

{{define "availability"}}{{template "head"}}<availability xmlns="http://www.ivoa.net/xml/VOSIAvailability/v1.0">
<available>{{not .IsLost}}</available>
<upSince>{{date .Started}}</upSince>
</availability>
{{end}}

{{define "capabilities"}}{{template "head"}}<vosi:capabilities xmlns:vosi="http://www.ivoa.net/xml/VOSICapabilities/v1.0"
 xmlns:vs="http://www.ivoa.net/xml/VODataService/v1.1" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
{{- range .Capabilities}}
<capability standardID="{{.Standard}}">
<interface xsi:type="vs:ParamHTTP" role="std"><accessURL use="{{.Use}}">{{text .URL}}</accessURL></interface>
</capability>
{{- end}}
</vosi:capabilities>
{{end}}

{{define "tables"}}{{template "head"}}<vosi:tableset xmlns:vosi="http://www.ivoa.net/xml/VOSITables/v1.0"
 xmlns:vs="http://www.ivoa.net/xml/VODataService/v1.1" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<schema>
<name>default</name>
{{- range .Tables}}
<table>
<name>{{text .Name}}</name>
{{- range .Columns}}
<column><name>{{text .Name}}</name>
{{- with .Description}}<description>{{text .}}</description>{{end}}
{{- with .Unit}}<unit>{{text .}}</unit>{{end}}
{{- with .UCD}}<ucd>{{text .}}</ucd>{{end -}}
<dataType xsi:type="vs:VOTableType"{{with .Arraysize}} arraysize="{{.}}"{{end}}>{{.Datatype}}</dataType></column>
{{- end}}
</table>
{{- end}}
</schema>
</vosi:tableset>
{{end}}

{{define "namespaces"}} xmlns:uws="http://www.ivoa.net/xml/UWS/v1.0" xmlns:xlink="http://www.w3.org/1999/xlink"
 xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"{{end}}

{{define "jobs"}}{{template "head"}}<uws:jobs version="1.1"{{template "namespaces"}}/>
{{end}}

{{define "each parameter"}}
{{- range $name, $value := .Parameters}}
<uws:parameter id="{{text $name}}">{{text $value}}</uws:parameter>
{{- end}}
{{end}}

{{define "each result"}}
{{- range .Results}}
<uws:result id="{{.ID}}" xlink:href="{{text $.URL}}/results/{{.ID}}" mime-type="{{.MediaType}}"/>
{{- end}}
{{end}}

{{define "parameters"}}{{template "head"}}<uws:parameters{{template "namespaces"}}>{{template "each parameter" .}}</uws:parameters>
{{end}}

{{define "results"}}{{template "head"}}<uws:results{{template "namespaces"}}>{{template "each result" .}}</uws:results>
{{end}}

{{define "job"}}{{template "head"}}<uws:job version="1.1"{{template "namespaces"}}>
<uws:jobId>{{.ID}}</uws:jobId>
<uws:ownerId xsi:nil="true"/>
<uws:phase>{{.Phase}}</uws:phase>
<uws:creationTime>{{date .Created}}</uws:creationTime>
{{if .Started.IsZero}}<uws:startTime xsi:nil="true"/>{{else}}<uws:startTime>{{date .Started}}</uws:startTime>{{end}}
{{if .Ended.IsZero}}<uws:endTime xsi:nil="true"/>{{else}}<uws:endTime>{{date .Ended}}</uws:endTime>{{end}}
<uws:executionDuration>{{.MostSeconds}}</uws:executionDuration>
<uws:destruction>{{date .Expires}}</uws:destruction>
<uws:parameters>{{template "each parameter" .}}</uws:parameters>
<uws:results>{{template "each result" .}}</uws:results>
{{- with .Error}}
<uws:errorSummary type="fatal" hasDetail="true"><uws:message>{{text .}}</uws:message></uws:errorSummary>
{{- end}}
<uws:jobInfo><progress>{{printf "%.3f" .Done}}</progress>{{with .Stage}}<stage>{{text .}}</stage>{{end}}</uws:jobInfo>
</uws:job>
{{end}}
