# Saves each .bim file through TOM, and reads it back on another connection.
. "$PSScriptRoot/Common.ps1"

foreach ($file in $args) {
    $database = [Microsoft.AnalysisServices.Tabular.JsonSerializer]::DeserializeDatabase((Get-Content -Raw $file))
    $database.Name = $database.ID = [string] (New-Guid)
    $written = Get-Definition $database
    $null = (Open-Tom).Databases.Add($database)
    $database.Update('ExpandFull')
    Expect-Same (Get-Definition (Open-Tom).Databases[$database.ID]) $written
}
