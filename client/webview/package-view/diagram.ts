/** The picture as the user moves through it: its surfaces, the selection and the keyboard. */
import { shapesOf, type Picture, type Shape, type Surface } from '../../../core/packages/diagram/picture';
import type { Overlay } from '../../packages/messages';
import { element } from '../dom';
import { Drawing } from './drawing';
import { DIRECTIONS, nearest } from './keys';
import { Viewport, type View } from './viewport';

export const ZOOM_STEP = 1.2;
const PAN_STEP = 80;

interface Place {
  surface: Surface;
  shape: Shape;
  around: Shape[];
}

interface Listener {
  /** With no shape selected, the path is that of the surface. */
  selected(path: string, surface: Surface): void;
  /** For a task that has no surface or inside of its own. */
  opened(shape: Shape): void;
  zoomed(zoom: number): void;
}

export class Diagram {
  private readonly drawing = new Drawing({
    select: ({ path }) => this.select(path, true),
    open: (shape) => this.open(shape),
  });
  readonly viewport: Viewport;
  private readonly empty = element('p', { className: 'empty muted', hidden: true });
  private surfaces: Surface[] = [];
  private surface: Surface | undefined;
  private readonly places = new Map<string, Place>();
  private readonly views = new Map<string, View>();
  private overlay: Overlay = { skipped: [], notices: [] };
  selection = '';

  constructor(private readonly listener: Listener) {
    this.viewport = new Viewport(this.drawing.element, listener.zoomed);
    const frame = this.viewport.element;
    frame.append(this.empty);
    frame.onclick = () => this.surface && this.select(this.surface.path, true);
    // An editor that opens beside the view, or a notice above it, must not hide the selection.
    new ResizeObserver(() =>
      this.drawing.drawn.get(this.selection)?.head.scrollIntoView({ block: 'nearest', inline: 'nearest' }),
    ).observe(frame);
    frame.addEventListener('keydown', (event) => this.press(event) && event.preventDefault());
  }

  /** A package that has been saved again keeps its selection and its place on the screen. */
  show({ surfaces }: Picture): void {
    this.surfaces = surfaces;
    this.places.clear();
    for (const surface of surfaces) {
      for (const [shape, around] of shapesOf(surface.graph)) this.places.set(shape.path, { surface, shape, around });
    }
    this.enter(this.surfaceAt(this.surface?.path) ?? surfaces[0]!);
    this.select(this.drawing.drawn.has(this.selection) ? this.selection : this.surface!.path, false);
  }

  mark(overlay: Overlay): void {
    this.overlay = overlay;
    this.drawing.mark(overlay);
  }

  shapeAt(path: string): Shape | undefined {
    return this.places.get(path)?.shape;
  }

  focus(): void {
    (this.drawing.drawn.get(this.selection)?.node ?? this.viewport.element).focus({ preventScroll: true });
  }

  isDrawn(path: string): boolean {
    return this.drawing.drawn.has(path);
  }

  handlersOf(path: string): Surface[] {
    return this.surfaces.filter(({ kind, owner }) => kind === 'handler' && owner === path);
  }

  /** Goes to the shape's surface, and opens the containers around it. */
  reveal(path: string): void {
    const place = this.places.get(path);
    if (!place) return this.showSurface(path, document.hasFocus());
    for (const container of place.around) this.drawing.setOpen(container, true);
    this.enter(place.surface);
    this.drawing.drawn.get(path)!.head.scrollIntoView({ block: 'center', inline: 'center' });
    this.select(path, document.hasFocus());
  }

  showSurface(path: string, takeFocus = false): void {
    const surface = this.surfaceAt(path) ?? this.surfaces[0]!;
    this.enter(surface);
    this.select(surface.path, takeFocus);
  }

  /** Opens every container of the surface or, when all are open, closes them. */
  toggleAll(): void {
    const containers = [...shapesOf(this.surface!.graph)].map(([shape]) => shape).filter(({ inner }) => inner);
    const open = !containers.every((container) => this.drawing.isOpen(container));
    for (const container of containers) this.drawing.setOpen(container, open);
    this.enter(this.surface!);
    this.select(this.drawing.drawn.has(this.selection) ? this.selection : this.surface!.path, false);
  }

  private surfaceAt(path: string | undefined): Surface | undefined {
    return this.surfaces.find((surface) => surface.path === path);
  }

  private enter(surface: Surface): void {
    if (this.surface) this.views.set(this.surface.path, this.viewport.view);
    this.surface = surface;
    const view = this.views.get(surface.path);
    this.viewport.show(this.drawing.draw(surface.graph), view);
    this.drawing.mark(this.overlay);
    const [later, outer] = [new Set(surface.graph.links.map(({ to }) => to)), new Set(surface.graph.shapes)];
    const all = [...this.drawing.drawn.values()];
    const first = all.find(({ shape }) => outer.has(shape) && !later.has(shape.path)) ?? all[0];
    if (!view) first?.head.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    this.empty.hidden = first !== undefined;
    this.empty.textContent = {
      controlFlow: 'This package has no tasks.',
      handler: 'This event handler has no tasks.',
      dataFlow: 'This data flow has no components.',
    }[surface.kind];
  }

  private select(path: string, takeFocus: boolean): void {
    this.selection = path;
    this.drawing.select(path);
    const drawn = this.drawing.drawn.get(path);
    this.viewport.element.tabIndex = drawn ? -1 : 0;
    if (takeFocus) this.focus();
    this.listener.selected(path, this.surface!);
  }

  private open(shape: Shape): void {
    if (shape.role === 'dataFlow') return this.showSurface(shape.path, true);
    if (!shape.inner) return this.listener.opened(shape);
    this.drawing.setOpen(shape, !this.drawing.isOpen(shape));
    this.enter(this.surface!);
    this.select(shape.path, true);
  }

  /** To the container, or from a data flow or a handler to the task that owns it. */
  private goUp(): void {
    const { path, owner } = this.surface!;
    const container = this.drawing.drawn.has(this.selection) && this.places.get(this.selection)!.around.at(-1);
    if (container) return this.reveal(container.path);
    if (owner === undefined) return this.select(path, true);
    this.reveal(owner);
  }

  /** Whether the key meant something. */
  private press({ key, shiftKey, ctrlKey, altKey, metaKey }: KeyboardEvent): boolean {
    if (ctrlKey || altKey || metaKey || !this.surface) return false;
    const { drawn } = this.drawing;
    const current = drawn.get(this.selection);
    const way = DIRECTIONS[key];
    if (way && shiftKey) this.viewport.element.scrollBy(way.x * PAN_STEP, way.y * PAN_STEP);
    else if (way || key === 'Home' || key === 'End') {
      const next =
        way && current ? nearest(current, drawn.values(), way) : [...drawn.values()].at(key === 'End' ? -1 : 0);
      next?.head.scrollIntoView({ block: 'nearest', inline: 'nearest' });
      if (next) this.select(next.shape.path, true);
    } else if (key === 'Enter' && current) this.open(current.shape);
    else if (key === 'Escape' || key === 'Backspace') this.goUp();
    else if (key === '+' || key === '=') this.viewport.zoomBy(ZOOM_STEP);
    else if (key === '-') this.viewport.zoomBy(1 / ZOOM_STEP);
    else if (key === '0') this.viewport.fit();
    else if (key === '1') this.viewport.resetZoom();
    else return false;
    return true;
  }
}
