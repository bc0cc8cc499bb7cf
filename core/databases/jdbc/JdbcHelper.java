import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.PrivilegedAction;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.security.auth.Subject;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;

/**
 * Holds JDBC connections for helper.ts, one in each instance. Java 8, and no nested class, so that it compiles to one file.
 *
 * <p>A request, on stdin, is a connection's id, a count and that many strings, each a length (-1 for null) and UTF-8. The
 * answers, on stdout, are lines of JSON. "close" is answered by "closed", "cancel" and "more" by nothing, and any other
 * request ends with "end". A line of kind "batch" is followed by rows, in the form that answers.ts describes, and is
 * acknowledged by "more". It exits when stdin closes.
 */
public final class JdbcHelper extends Configuration {
  private static final int FETCH_ROWS = 1000;
  private static final int BATCH_SIZE = 1 << 16;
  private static final double NULL = -1, FALSE = -2, TRUE = -3, NUMBER = -4, DATE = -5;
  /** Before it, drivers differ in the calendar that they take a LocalDate from. */
  private static final int FIRST_GREGORIAN_YEAR = 1583;
  private static final int PATIENCE_SECONDS = 5;
  private static final int BATCHES_AHEAD = 4;
  private static final OutputStream OUT = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 2 * BATCH_SIZE);

  private final int id;
  private final Semaphore room = new Semaphore(BATCHES_AHEAD);
  private final ExecutorService worker = Executors.newSingleThreadExecutor();
  private final ExecutorService canceller = Executors.newSingleThreadExecutor();
  private final ScheduledExecutorService logReader = Executors.newSingleThreadScheduledExecutor();
  private final Map<String, String> kerberos = new HashMap<>();
  private final Object cancelling = new Object();
  private final StringBuilder texts = new StringBuilder();
  private ByteBuffer codes;
  private Subject subject;
  private volatile Connection connection;
  private volatile Statement running;
  private volatile boolean cancelled;

  private JdbcHelper(int id) {
    this.id = id;
  }

  public static void main(String[] arguments) throws InterruptedException {
    // Drivers log to System.out.
    System.setOut(System.err);
    Map<Integer, JdbcHelper> helpers = new HashMap<>();
    List<Thread> closing = new ArrayList<>();
    DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
    try {
      while (true) {
        JdbcHelper helper = helpers.computeIfAbsent(in.readInt(), JdbcHelper::new);
        String[] request = readRequest(in);
        if (request[0].equals("close")) {
          closing.removeIf(thread -> !thread.isAlive());
          closing.add(helpers.remove(helper.id).close());
        } else helper.accept(request);
      }
    } catch (IOException parentHasGone) {
      for (JdbcHelper helper : helpers.values()) closing.add(helper.close());
      for (Thread thread : closing) thread.join();
      System.exit(0);
    }
  }

  private void accept(String[] request) {
    if (request[0].equals("more")) {
      room.release();
      return;
    }
    cancelled = request[0].equals("cancel");
    if (cancelled) canceller.execute(this::cancel);
    else worker.execute(() -> answer(request));
  }

  /** Gives the thread that waits, for a limited time, until the connection is closed. */
  private Thread close() {
    accept(new String[] {"cancel"});
    room.release(BATCHES_AHEAD);
    Future<?> closed = worker.submit(() -> attempt(new String[] {"close"}));
    Thread waiting = new Thread(() -> {
      try {
        closed.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
      } catch (Exception stuck) {
        new Thread(() -> attempt(new String[] {"abort"})).start();
      }
      for (ExecutorService executor : Arrays.asList(worker, canceller, logReader)) executor.shutdown();
      send("\"kind\":\"closed\"");
    });
    waiting.start();
    return waiting;
  }

  private static String[] readRequest(DataInputStream in) throws IOException {
    String[] request = new String[in.readInt()];
    for (int i = 0; i < request.length; i++) {
      int length = in.readInt();
      if (length < 0) continue;
      byte[] bytes = new byte[length];
      in.readFully(bytes);
      request[i] = new String(bytes, StandardCharsets.UTF_8);
    }
    return request;
  }

  private void answer(String[] request) {
    PrivilegedAction<String> action = () -> attempt(request);
    send("\"kind\":\"end\"" + (subject == null ? action.run() : Subject.doAs(subject, action)));
  }

  /** Gives the members that describe a failure, or nothing. */
  private String attempt(String[] request) {
    try {
      perform(request);
      return "";
    } catch (Throwable failure) {
      String text = failure instanceof SQLException ? String.valueOf(failure.getMessage()) : failure.toString();
      int depth = 0;
      for (Throwable cause = failure.getCause(); cause != null && depth++ < 10; cause = cause.getCause()) {
        if (cause.getMessage() != null && !text.contains(cause.getMessage())) text += ": " + cause.getMessage();
      }
      SQLException sql = failure instanceof SQLException ? (SQLException) failure : new SQLException();
      return ",\"failure\":" + quote(text) + ",\"number\":" + sql.getErrorCode() + ",\"sqlState\":"
          + quote(sql.getSQLState()) + ",\"lost\":" + isLost(sql);
    }
  }

  private boolean isLost(SQLException failure) {
    try {
      // The state alone does not tell: Hive gives 08S01, a broken link, to any query that fails as it runs.
      return connection != null && !connection.isValid(PATIENCE_SECONDS);
    } catch (SQLException | AbstractMethodError unsupported) {
      return String.valueOf(failure.getSQLState()).startsWith("08");
    }
  }

  private void perform(String[] request) throws Exception {
    switch (request[0]) {
      case "kerberos":
        signInToKerberos(request);
        break;
      case "open":
        open(request[1], request[2], request[3], request[4]);
        break;
      case "execute":
        execute(request);
        break;
      case "begin":
        connection.setAutoCommit(false);
        break;
      case "commit":
      case "rollback":
        endTransaction(request[0].equals("commit"));
        break;
      case "abort":
        connection.abort(Runnable::run);
        break;
      default:
        try (Connection closed = connection) {
          // Some drivers commit as they close.
          if (!closed.getAutoCommit()) closed.rollback();
        }
    }
  }

  /** The request holds the options of Krb5LoginModule, as names and values in turn. */
  private void signInToKerberos(String[] request) throws Exception {
    for (int i = 1; i < request.length; i += 2) kerberos.put(request[i], request[i + 1]);
    LoginContext login = new LoginContext("etlops", null, null, this);
    login.login();
    subject = login.getSubject();
  }

  @Override
  public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
    String module = "com.sun.security.auth.module.Krb5LoginModule";
    return new AppConfigurationEntry[] {
      new AppConfigurationEntry(module, AppConfigurationEntry.LoginModuleControlFlag.REQUIRED, kerberos)
    };
  }

  private void open(String driverClass, String url, String user, String password) throws Exception {
    Properties properties = new Properties();
    if (user != null) properties.put("user", user);
    if (password != null) properties.put("password", password);
    Driver driver = (Driver) Class.forName(driverClass).getConstructor().newInstance();
    connection = driver.connect(url, properties);
    if (connection == null) throw new SQLException(driverClass + " does not take this kind of URL");
    if (!connection.getAutoCommit()) connection.setAutoCommit(true);
  }

  private void endTransaction(boolean commit) throws SQLException {
    try {
      if (commit) connection.commit();
    } finally {
      // Turning auto-commit on would commit whatever a failed commit has left.
      connection.rollback();
      connection.setAutoCommit(true);
    }
  }

  /** The request holds the SQL, then each parameter's value after a letter for its type. */
  private void execute(String[] request) throws Exception {
    boolean prepared = request.length > 2;
    try (Statement statement = prepared ? connection.prepareStatement(request[1]) : connection.createStatement()) {
      for (int i = 2; i < request.length; i++) ((PreparedStatement) statement).setObject(i - 1, parameter(request[i]));
      // Connector/J streams only when given this number.
      statement.setFetchSize(statement.getClass().getName().startsWith("com.mysql.") ? Integer.MIN_VALUE : FETCH_ROWS);
      running = statement;
      if (cancelled) return;
      boolean isHive = statement.getClass().getName().startsWith("org.apache.hive.");
      Runnable sendLog = () -> sendQueryLog(statement);
      Future<?> polling = isHive ? logReader.scheduleWithFixedDelay(sendLog, 500, 500, TimeUnit.MILLISECONDS) : null;
      boolean hasRows;
      try {
        hasRows = prepared ? ((PreparedStatement) statement).execute() : statement.execute(request[1]);
      } finally {
        if (isHive) {
          polling.cancel(false);
          logReader.submit(sendLog).get();
        }
      }
      for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
        sendMessage(warning.getMessage());
      }
      while (sendResult(statement, hasRows) && !isHive && !cancelled) hasRows = statement.getMoreResults();
    } finally {
      // Waits for a cancellation under way, which must not hit the next statement.
      synchronized (cancelling) {
        running = null;
      }
    }
  }

  private static Object parameter(String tagged) {
    if (tagged == null) return null;
    String text = tagged.substring(1);
    switch (tagged.charAt(0)) {
      case 'n':
        return new BigDecimal(text);
      case 'b':
        return Boolean.valueOf(text);
      case 'x':
        return Base64.getDecoder().decode(text);
      default:
        return text;
    }
  }

  private void cancel() {
    synchronized (cancelling) {
      try {
        if (running != null && cancelled) running.cancel();
      } catch (SQLException cannot) {
        // The parent asks again, and in the end stops this process.
      }
    }
  }

  private void sendQueryLog(Statement statement) {
    try {
      Method getQueryLog = statement.getClass().getMethod("getQueryLog");
      for (List<?> lines; !(lines = (List<?>) getQueryLog.invoke(statement)).isEmpty(); ) {
        for (Object line : lines) sendMessage(line.toString());
      }
    } catch (ReflectiveOperationException noLog) {
      // The server keeps none, or the statement has not started or has failed to compile.
    }
  }

  /** False when there is no result left. */
  private boolean sendResult(Statement statement, boolean hasRows) throws SQLException {
    if (hasRows) {
      ResultSet rows = statement.getResultSet();
      sendRows(rows, sendColumns(rows.getMetaData()));
      return true;
    }
    int count = statement.getUpdateCount();
    if (count >= 0) send("\"kind\":\"count\",\"count\":" + count);
    return count >= 0;
  }

  private String[] sendColumns(ResultSetMetaData columns) throws SQLException {
    String[] kinds = new String[columns.getColumnCount()];
    String[] described = new String[kinds.length];
    for (int i = 0; i < kinds.length; i++) {
      int type = columns.getColumnType(i + 1);
      int precision = columns.getPrecision(i + 1);
      kinds[i] = kindOf(type, precision);
      String name = Objects.toString(columns.getColumnTypeName(i + 1), "");
      if (kinds[i].equals("decimal") && precision > 0) name += "(" + precision + "," + columns.getScale(i + 1) + ")";
      String label = Objects.toString(columns.getColumnLabel(i + 1), "");
      described[i] = "{\"name\":" + quote(label) + ",\"type\":" + quote(name) + ",\"kind\":\"" + kinds[i] + "\"}";
    }
    send("\"kind\":\"columns\",\"columns\":[" + String.join(",", described) + "]");
    return kinds;
  }

  private static String kindOf(int type, int precision) {
    switch (type) {
      case Types.TINYINT: case Types.SMALLINT: case Types.INTEGER: case Types.BIGINT:
        return "integer";
      case Types.DECIMAL: case Types.NUMERIC:
        return "decimal";
      case Types.REAL: case Types.FLOAT: case Types.DOUBLE:
        return "float";
      case Types.BOOLEAN: case Types.BIT:
        return type == Types.BIT && precision > 1 ? "other" : "boolean";
      case Types.CHAR: case Types.VARCHAR: case Types.LONGVARCHAR: case Types.CLOB:
      case Types.NCHAR: case Types.NVARCHAR: case Types.LONGNVARCHAR: case Types.NCLOB:
        return "text";
      case Types.DATE:
        return "date";
      case Types.TIMESTAMP: case Types.TIMESTAMP_WITH_TIMEZONE:
        return "timestamp";
      case Types.BINARY: case Types.VARBINARY: case Types.LONGVARBINARY: case Types.BLOB:
        return "binary";
      default:
        return "other";
    }
  }

  private void sendRows(ResultSet rows, String[] kinds) throws SQLException {
    codes = ByteBuffer.allocate(BATCH_SIZE + 2 * Double.BYTES * kinds.length).order(ByteOrder.LITTLE_ENDIAN);
    texts.setLength(0);
    int count = 0;
    while (!cancelled && rows.next()) {
      addRow(rows, kinds);
      count++;
      if (codes.position() + texts.length() < BATCH_SIZE) continue;
      sendBatch(count, kinds.length);
      count = 0;
    }
    if (count > 0) sendBatch(count, kinds.length);
  }

  private void addRow(ResultSet rows, String[] kinds) throws SQLException {
    for (int column = 1; column <= kinds.length; column++) {
      switch (kinds[column - 1]) {
        case "boolean":
          boolean flag = rows.getBoolean(column);
          codes.putDouble(rows.wasNull() ? NULL : flag ? TRUE : FALSE);
          break;
        case "integer":
          addNumber(rows.getObject(column), 0x1p53);
          break;
        case "float":
          addNumber(rows.getObject(column), Double.POSITIVE_INFINITY);
          break;
        case "decimal":
          addDecimal(rows.getBigDecimal(column));
          break;
        case "date":
          // A driver's own text of a date is slow to make, so the first one shows whether it is needed.
          String text = rows.getString(column);
          if (text != null) kinds[column - 1] = text.equals("" + localDate(rows, column)) ? "localDate" : "other";
          addText(text);
          break;
        case "localDate":
          LocalDate date = localDate(rows, column);
          if (date == null) addText(rows.getString(column));
          else codes.putDouble(DATE).putDouble(date.getYear() * 10000 + date.getMonthValue() * 100 + date.getDayOfMonth());
          break;
        case "binary":
          Object value = rows.getObject(column);
          if (value instanceof Blob) value = ((Blob) value).getBytes(1, (int) ((Blob) value).length());
          addText(value instanceof byte[] ? hex((byte[]) value) : value == null ? null : value.toString());
          break;
        default:
          // Timestamps too: a java.sql.Timestamp would move a time that the JVM's own zone skips.
          addText(rows.getString(column));
      }
    }
  }

  private void addText(String text) {
    codes.putDouble(text == null ? NULL : text.length());
    if (text != null) texts.append(text);
  }

  /** From `limit` on, a number goes as text. */
  private void addNumber(Object number, double limit) {
    double value = number instanceof Number ? ((Number) number).doubleValue() : Double.NaN;
    // Widening would turn 0.1 into 0.10000000149011612.
    if (number instanceof Float) value = Double.parseDouble(number.toString());
    if (Math.abs(value) < limit) codes.putDouble(NUMBER).putDouble(value);
    else addText(number == null ? null : number.toString());
  }

  private void addDecimal(BigDecimal decimal) {
    // Up to six places the two texts are the same, and toString is much the quicker.
    boolean isShort = decimal != null && decimal.scale() >= 0 && decimal.scale() <= 6;
    addText(decimal == null ? null : isShort ? decimal.toString() : decimal.toPlainString());
  }

  /** Null for a driver before JDBC 4.2, and for a date that Java cannot hold, such as 0000-00-00. */
  private static LocalDate localDate(ResultSet rows, int column) {
    try {
      LocalDate date = rows.getObject(column, LocalDate.class);
      return date != null && date.getYear() >= FIRST_GREGORIAN_YEAR && date.getYear() <= 9999 ? date : null;
    } catch (SQLException | RuntimeException | AbstractMethodError cannot) {
      return null;
    }
  }

  private void sendBatch(int count, int width) {
    // Waits while the parent is not reading, which holds back the query.
    room.acquireUninterruptibly();
    byte[] text = texts.toString().getBytes(StandardCharsets.UTF_8);
    send("\"kind\":\"batch\",\"count\":" + count + ",\"width\":" + width + ",\"codes\":" + codes.position()
        + ",\"texts\":" + text.length, Arrays.copyOf(codes.array(), codes.position()), text);
    // Through Buffer, since Java 8's ByteBuffer has no clear of its own.
    ((Buffer) codes).clear();
    texts.setLength(0);
  }

  private static String hex(byte[] bytes) {
    String digits = "0123456789ABCDEF";
    StringBuilder text = new StringBuilder("0x");
    for (byte value : bytes) text.append(digits.charAt(value >> 4 & 15)).append(digits.charAt(value & 15));
    return text.toString();
  }

  private static String quote(String text) {
    if (text == null) return "null";
    StringBuilder json = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      if (c >= ' ' && c != '"' && c != '\\') json.append(c);
      else json.append(c < 16 ? "\\u000" : "\\u00").append(Integer.toHexString(c));
    }
    return json.append('"').toString();
  }

  private void sendMessage(String text) {
    send("\"kind\":\"message\",\"text\":" + quote(String.valueOf(text)));
  }

  private void send(String members, byte[]... payload) {
    synchronized (OUT) {
      try {
        OUT.write(("{\"id\":" + id + "," + members + "}\n").getBytes(StandardCharsets.UTF_8));
        for (byte[] bytes : payload) OUT.write(bytes);
        OUT.flush();
      } catch (IOException parentHasGone) {
        cancelled = true;
      }
    }
  }
}
