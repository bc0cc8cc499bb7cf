/** Reads sql_variant values as text, which is then the same through either driver. */
import { singleCell } from '../databases/common/cells';
import type { Cell } from '../databases/connection';

/** A SQL expression for `column`, the same under every language setting. */
export function variantAsText(column: string): string {
  const baseType = `CAST(SQL_VARIANT_PROPERTY(${column}, 'BaseType') AS nvarchar(128))`;
  return `CASE WHEN ${baseType} IN (N'datetime', N'smalldatetime') THEN CONVERT(nvarchar(4000), CAST(${column} AS datetime2(3)), 121)
    WHEN ${baseType} = N'datetime2' THEN CONVERT(nvarchar(4000), CAST(${column} AS datetime2(7)), 121)
    WHEN ${baseType} IN (N'float', N'real') THEN CONVERT(nvarchar(4000), CAST(${column} AS float), 2)
    ELSE CAST(${column} AS nvarchar(4000)) END`;
}

/** The text from `variantAsText`, as a person would type a value of this SSIS type. */
export function displayValue(cell: Cell | undefined, type: string): string | undefined {
  if (cell === null || cell === undefined) return undefined;
  const text = String(cell);
  if (type === 'Boolean') return String(text !== '0');
  if (type === 'Single') return String(singleCell(Math.fround(Number(text))));
  if (type === 'Double' || (type === 'Decimal' && /e/i.test(text))) return String(Number(text));
  return type === 'Decimal' || type === 'DateTime' ? text.replace(/\.0+$|(\.\d*[1-9])0+$/, '$1') : text;
}
