# The other scripts begin with this. It loads Microsoft's libraries from the folder in CUBEKILN_MS_CLIENTS, and builds a
# connection string from CUBEKILN_URL, CUBEKILN_USER and CUBEKILN_PASSWORD.
Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

foreach ($part in '.Core', '', '.Tabular', '.Tabular.Json', '.AdomdClient') {
    Add-Type -Path (Join-Path $env:CUBEKILN_MS_CLIENTS "Microsoft.AnalysisServices$part.dll")
}

[string] $ConnectionString = 'Data Source={0};User ID="{1}";Password="{2}"' -f
    $env:CUBEKILN_URL, $env:CUBEKILN_USER.Replace('"', '""'), $env:CUBEKILN_PASSWORD.Replace('"', '""')

# Server.Execute and ExecuteCaptureLog return their errors, and do not throw.
function Assert-Success([Microsoft.AnalysisServices.XmlaResultCollection] $Results) {
    [string[]] $errors = @()
    foreach ($result in $Results) {
        foreach ($message in $result.Messages) {
            if ($message -is [Microsoft.AnalysisServices.XmlaError]) { $errors += $message.Description }
            else { Write-Warning $message.Description }
        }
    }
    if ($errors) { throw ($errors -join "`n") }
}
