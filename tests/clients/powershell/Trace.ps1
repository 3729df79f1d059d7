# Subscribes to a trace with AMO, and hears a query and a load.
using namespace Microsoft.AnalysisServices
. "$PSScriptRoot/Common.ps1"

$server = [Server]::new()
$server.Connect($ConnectionString)
$trace = $server.Traces.Add('Watch')
foreach ($class in 'QueryEnd', 'CommandEnd') {
    $wanted = $trace.Events.Add([TraceEventClass] $class)
    foreach ($column in 'EventClass', 'TextData', 'DatabaseName', 'Duration') { $null = $wanted.Columns.Add([TraceColumn] $column) }
}
$trace.Update()
$null = Register-ObjectEvent $trace OnEvent -SourceIdentifier Heard
$trace.Start()

# The subscription begins on another thread, so the action is repeated until it is heard.
function Wait-Heard($Class, $Text, [scriptblock] $Action) {
    foreach ($try in 1..100) {
        $null = & $Action
        $null = Wait-Event Heard -Timeout 1
        $heard = @(Get-Event | ForEach-Object { $_.SourceArgs[1] } | Where-Object { $_.EventClass -eq $Class -and $_.TextData.Contains($Text) })
        Get-Event | Remove-Event
        if ($heard) { return $heard[0] }
    }
    throw "No $Class was heard."
}

$cube = Open-Adomd Shop
Expect (Wait-Heard QueryEnd Retail { Invoke-Query $cube 'SELECT FROM Retail' }).DatabaseName Shop
Expect (Wait-Heard CommandEnd ProcessUpdate { $server.Databases['Shop'].Dimensions['Product'].Process('ProcessUpdate') }).DatabaseName Shop
$trace.Stop()
$trace.Drop()
$server.Disconnect()
