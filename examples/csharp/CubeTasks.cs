// Backup, the nightly load and new partitions, with AMO. A connection string looks like
// "Data Source=http://127.0.0.1:2383/xmla;User ID=admin;Password=...".
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Security;
using System.Text.RegularExpressions;
using Microsoft.AnalysisServices;

public static class CubeTasks
{
    /// <summary>Sends the XMLA itself, as any other command could be sent.</summary>
    public static void Backup(string connection, string database, string file)
    {
        using Server server = Connect(connection);
        string id = server.Databases.GetByName(database).ID;
        Check(server.Execute($@"
            <Backup xmlns='http://schemas.microsoft.com/analysisservices/2003/engine'>
              <Object><DatabaseID>{SecurityElement.Escape(id)}</DatabaseID></Object>
              <File>{SecurityElement.Escape(file)}</File>
              <AllowOverwrite>true</AllowOverwrite>
            </Backup>"));
    }

    /// <summary>With 0 months, loads all. A partition's name ends in its month: "Sales 202410".</summary>
    public static void Load(string connection, string database, string cube, int months, DateTime today)
    {
        using Server server = Connect(connection);
        Cube target = server.Databases.GetByName(database).Cubes.GetByName(cube);
        List<Dimension> dimensions = target.Dimensions.Cast<CubeDimension>().Select(d => d.Dimension).Distinct().ToList();
        List<Partition> partitions =
            target.MeasureGroups.Cast<MeasureGroup>().SelectMany(g => g.Partitions.Cast<Partition>()).ToList();
        // Queries see the old data until the commit, and go on seeing it if a step fails.
        server.BeginTransaction();
        if (months == 0)
        {
            Process(server, ProcessType.ProcessFull, dimensions);
            Process(server, ProcessType.ProcessFull, partitions);
        }
        else
        {
            string first = today.AddMonths(1 - months).ToString("yyyyMM", CultureInfo.InvariantCulture);
            bool IsRecent(Partition partition) => string.CompareOrdinal(MonthOf(partition), first) >= 0;
            Process(server, ProcessType.ProcessUpdate, dimensions);
            Process(server, ProcessType.ProcessFull, partitions.Where(p => MonthOf(p) == ""));
            Process(server, ProcessType.ProcessData, partitions.Where(IsRecent));
            Process(server, ProcessType.ProcessDefault, partitions);
        }
        server.CommitTransaction();
    }

    /// <summary>Creates a partition if it is missing, like the first but for the query, and loads it.</summary>
    public static void SetPartition(
        string connection, string database, string cube, string measureGroup, string name, string query)
    {
        using Server server = Connect(connection);
        MeasureGroup group = server.Databases.GetByName(database).Cubes.GetByName(cube).MeasureGroups.GetByName(measureGroup);
        Partition partition = group.Partitions.FindByName(name);
        // If the load fails, no empty partition stays behind.
        server.BeginTransaction();
        if (partition == null)
        {
            Partition first = group.Partitions[0];
            partition = group.Partitions.Add(name, name);
            partition.Source = new QueryBinding(first.DataSource.ID, query);
            partition.AggregationDesignID = first.AggregationDesignID;
            partition.Update();
        }
        partition.Process(ProcessType.ProcessFull);
        server.CommitTransaction();
    }

    private static Server Connect(string connection)
    {
        Server server = new Server();
        server.Connect(connection);
        return server;
    }

    private static string MonthOf(Partition partition) => Regex.Match(partition.Name, @"\d{6}$").Value;

    /// <summary>Side by side.</summary>
    private static void Process(Server server, ProcessType type, IEnumerable<IProcessable> objects)
    {
        server.CaptureLog.Clear();
        server.CaptureXml = true;
        foreach (IProcessable one in objects) one.Process(type);
        server.CaptureXml = false;
        if (server.CaptureLog.Count > 0) Check(server.ExecuteCaptureLog(true, true));
    }

    /// <summary>Execute and ExecuteCaptureLog return their errors, and do not throw.</summary>
    private static void Check(XmlaResultCollection results)
    {
        if (!results.ContainsErrors) return;
        IEnumerable<XmlaError> errors = results.Cast<XmlaResult>().SelectMany(r => r.Messages.OfType<XmlaError>());
        throw new InvalidOperationException(string.Join("\n", errors.Select(error => error.Description)));
    }
}
