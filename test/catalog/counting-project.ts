import { randomUUID } from 'node:crypto';
import { buildIspac } from '../../core/packages/build';
import { editedProject, replaced } from '../packages/support';

const guid = () => `{${randomUUID().toUpperCase()}}`;

const parameter = (name: string, value: number) => `
  <DTS:PackageParameter DTS:CreationName="" DTS:DataType="3" DTS:DTSID="${guid()}" DTS:ObjectName="${name}">
    <DTS:Property DTS:DataType="3" DTS:Name="ParameterValue">${value}</DTS:Property>
  </DTS:PackageParameter>`;

const variable = (name: string) => `
  <DTS:Variable DTS:CreationName="" DTS:DTSID="${guid()}" DTS:Namespace="User" DTS:ObjectName="${name}">
    <DTS:VariableValue DTS:DataType="3">0</DTS:VariableValue>
  </DTS:Variable>`;

const countingPackage = `<?xml version="1.0"?>
<DTS:Executable xmlns:DTS="www.microsoft.com/SqlServer/Dts" DTS:refId="Package" DTS:CreationName="Microsoft.Package"
  DTS:DTSID="${guid()}" DTS:ExecutableType="Microsoft.Package" DTS:LocaleID="1033" DTS:ObjectName="SlowLoad"
  DTS:ProtectionLevel="0" DTS:VersionBuild="1" DTS:VersionGUID="${guid()}">
  <DTS:Property DTS:Name="PackageFormatVersion">8</DTS:Property>
  <DTS:PackageParameters>${parameter('rounds', 1)}${parameter('failAt', -1)}</DTS:PackageParameters>
  <DTS:Variables>${variable('round')}${variable('share')}</DTS:Variables>
  <DTS:Executables>
    <DTS:Executable DTS:refId="Package\\Count" DTS:CreationName="STOCK:FORLOOP" DTS:ExecutableType="STOCK:FORLOOP"
      DTS:DTSID="${guid()}" DTS:ObjectName="Count" DTS:InitExpression="@[User::round] = 1"
      DTS:EvalExpression="@[User::round] &lt;= @[$Package::rounds]" DTS:AssignExpression="@[User::round] = @[User::round] + 1">
      <DTS:Executables>
        <DTS:Executable DTS:refId="Package\\Count\\Divide" DTS:CreationName="Microsoft.ExpressionTask"
          DTS:ExecutableType="Microsoft.ExpressionTask" DTS:DTSID="${guid()}" DTS:ObjectName="Divide">
          <DTS:ObjectData>
            <ExpressionTask Expression="@[User::share] = 100 / (@[User::round] - @[$Package::failAt])" />
          </DTS:ObjectData>
        </DTS:Executable>
      </DTS:Executables>
    </DTS:Executable>
  </DTS:Executables>
</DTS:Executable>`;

/** The project Staging with one package, SlowLoad.dtsx, that only counts. It touches no database, so it is safe anywhere. */
export function countingProject() {
  const otherMembers = /<SSIS:Package SSIS:Name="(?!SlowLoad)[^>]*>/g;
  return buildIspac(
    editedProject({
      'SlowLoad.dtsx': () => countingPackage,
      'Staging.dtproj': (text) => replaced(text, otherMembers, ''),
    }),
  );
}
