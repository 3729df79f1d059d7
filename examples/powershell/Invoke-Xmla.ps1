# A job step: sends a file of XMLA or TMSL, and exits with 1 if any command in it fails.
param([Parameter(Mandatory)] [string] $File)
. "$PSScriptRoot/Connect.ps1"

$server = [Microsoft.AnalysisServices.Server]::new()
$server.Connect($ConnectionString)
try {
    Assert-Success $server.Execute((Get-Content -Raw -LiteralPath $File))
} finally {
    $server.Disconnect()
}
