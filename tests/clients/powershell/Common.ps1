. "$PSScriptRoot/../../../examples/powershell/Connect.ps1"

function Expect($Actual, $Expected) {
    if ("$Actual" -cne "$Expected") { throw "Line $($MyInvocation.ScriptLineNumber): expected '$Expected', got '$Actual'" }
}

function Expect-Error([scriptblock] $Action, $Text) {
    $message = try { $null = & $Action; 'no error' } catch { $_.Exception.ToString() }
    if (-not $message.Contains($Text)) { throw "Line $($MyInvocation.ScriptLineNumber): expected '$Text', got $message" }
}

function Open-Tom {
    $server = [Microsoft.AnalysisServices.Tabular.Server]::new()
    $server.Connect($ConnectionString)
    $server
}

function Open-Adomd($Catalog) {
    $connection = [Microsoft.AnalysisServices.AdomdClient.AdomdConnection]::new("$ConnectionString;Catalog=$Catalog")
    $connection.Open()
    $connection
}

# Fields are joined by commas, and rows by semicolons.
function Read-Rows($Reader) {
    $rows = while ($Reader.Read()) { (0..($Reader.FieldCount - 1) | ForEach-Object { $Reader.GetValue($_) }) -join ',' }
    $rows -join ';'
}

function Invoke-Query($Connection, $Text) {
    $reader = [Microsoft.AnalysisServices.AdomdClient.AdomdCommand]::new($Text, $Connection).ExecuteReader()
    try { Read-Rows $reader } finally { $reader.Close() }
}

# With -Whole, also what the server infers, and the states.
function Get-Definition($Database, [switch] $Whole) {
    $options = [Microsoft.AnalysisServices.Tabular.SerializeOptions]@{
        IgnoreTimestamps = $true; IgnoreInferredObjects = -not $Whole; IgnoreInferredProperties = -not $Whole
    }
    [Microsoft.AnalysisServices.Tabular.JsonSerializer]::SerializeObject($Database.Model, $options, $Database.CompatibilityLevel)
}

function Expect-Same($Actual, $Expected) {
    $differences = Compare-Object ($Expected -split "`n") ($Actual -split "`n") -CaseSensitive -SyncWindow 50
    if ($differences) {
        throw "Line $($MyInvocation.ScriptLineNumber): $($differences | Select-Object -First 30 | Out-String -Width 200)"
    }
}
