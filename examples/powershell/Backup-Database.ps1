# Backs a database up to a file in the server's backup folder.
param([Parameter(Mandatory)] [string] $Database, [Parameter(Mandatory)] [string] $File)
. "$PSScriptRoot/Connect.ps1"

$server = [Microsoft.AnalysisServices.Server]::new()
$server.Connect($ConnectionString)
try {
    $server.Databases.GetByName($Database).Backup($File, $true)
} finally {
    $server.Disconnect()
}
