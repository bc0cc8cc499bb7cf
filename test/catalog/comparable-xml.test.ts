import { expect, it } from 'vitest';
import { comparableXml } from '../../core/catalog/comparable-xml';
import { replaced } from '../packages/support';

const PACKAGE = `<DTS:Executable xmlns:DTS="www.microsoft.com/SqlServer/Dts" DTS:DTSID="1" DTS:ObjectName="Load"
    DTS:ProtectionLevel="0" DTS:VersionBuild="7" DTS:VersionGUID="{A}">
  <DTS:ConnectionManager DTS:DTSID="2" DTS:ObjectName="Target">
    <DTS:PropertyExpression DTS:Name="ConnectionString">@[$Project::Target]</DTS:PropertyExpression>
    <DTS:ObjectData><DTS:ConnectionManager DTS:ConnectRetryCount="1" DTS:ConnectionString="Server=computed">
      <DTS:Password DTS:Name="Password" Sensitive="1" Encrypted="1">AQAA</DTS:Password>
    </DTS:ConnectionManager></DTS:ObjectData>
  </DTS:ConnectionManager>
  <DTS:ConnectionManager DTS:DTSID="3">
    <DTS:ObjectData><DTS:ConnectionManager DTS:ConnectionString="Server=fixed" /></DTS:ObjectData>
  </DTS:ConnectionManager>
  <DTS:PackageParameter DTS:DTSID="4" DTS:ObjectName="Key" DTS:Sensitive="True" />
  <DTS:Variable DTS:DTSID="5" DTS:EvaluateAsExpression="True" DTS:Expression="GETDATE()">
    <DTS:VariableValue>Monday</DTS:VariableValue>
  </DTS:Variable>
  <DTS:Variable DTS:DTSID="6"><DTS:VariableValue>Friday</DTS:VariableValue></DTS:Variable>
  <DTS:Executable DTS:DTSID="7">
    <DTS:PropertyExpression DTS:Name="[Source].[SqlCommand]">@[User::Query]</DTS:PropertyExpression>
    <component name="Source"><properties><property name="SqlCommand">SELECT 1</property></properties></component>
    <component name="Lookup"><properties><property name="SqlCommand">SELECT 2</property></properties></component>
  </DTS:Executable>
  <DTS:DesignTimeProperties><![CDATA[<Node TopLeft="5,5" />]]></DTS:DesignTimeProperties>
</DTS:Executable>`;

const isChange = (from, to) =>
  comparableXml(Buffer.from(replaced(PACKAGE, from, to)), 'a') !== comparableXml(Buffer.from(PACKAGE), 'a');

it.each([
  [
    'DTS:ProtectionLevel="0" DTS:VersionBuild="7" DTS:VersionGUID="{A}"',
    'DTS:VersionGUID="{B}" DTS:ProtectionLevel="5"',
  ],
  ['DTS:DTSID="1" DTS:ObjectName="Load"', 'DTS:ObjectName="Load"\r\n  DTS:DTSID="1"'],
  ['DTS:ConnectRetryCount="1"', ''],
  ['Server=computed', 'Server=other'],
  [/<DTS:Password.*Password>/, ''],
  ['Monday', 'Tuesday'],
  ['SELECT 1', 'SELECT 3'],
  ['5,5', '50,50'],
])('takes %s, saved again as %j, for no change', (from, to) => expect(isChange(from, to)).toBe(false));

it.each([
  ['DTS:ConnectRetryCount="1"', 'DTS:ConnectRetryCount="3"'],
  ['Project::Target', 'Project::Other'],
  ['Server=fixed', 'Server=other'],
  ['"Key"', '"Token"'],
  ['GETDATE', 'GETUTCDATE'],
  ['Friday', 'Friday '],
  ['SELECT 2', 'SELECT 3'],
])('takes %s, edited to %j, for a change', (from, to) => expect(isChange(from, to)).toBe(true));
